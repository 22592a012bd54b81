file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(permsea ${sources})
target_link_libraries(permsea PRIVATE permsea_study permsea_engine permsea_nulls permsea_analysis
                      permsea_cluster permsea_io permsea_report CLI11::CLI11)
# Nothing here is hot, and optimising CLI11's templates would take most of the build.
target_compile_options(permsea PRIVATE $<$<CONFIG:Release>:-O1>)
