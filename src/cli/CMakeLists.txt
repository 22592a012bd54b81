find_package(CLI11 REQUIRED)

# Apart, so that the calibration can generate its studies in its own process.
add_library(permsea_synthetic STATIC synthetic.cpp)
target_link_libraries(permsea_synthetic PUBLIC permsea_core)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/synthetic.cpp$")
add_executable(permsea ${sources})
target_link_libraries(permsea PRIVATE permsea_analyses permsea_cluster permsea_download permsea_synthetic
                      CLI11::CLI11)
permsea_unite(permsea)
# Nothing here is hot, and optimising CLI11's templates would take most of the build.
target_compile_options(permsea PRIVATE $<$<CONFIG:Release>:-O1>)
