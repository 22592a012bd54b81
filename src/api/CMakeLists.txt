# The public interface. Its objects also go into the tests, and libpermsea shows nothing else.
add_library(permsea_api OBJECT overlap.cpp permsea.cpp score.cpp views.cpp)
target_link_libraries(permsea_api PUBLIC permsea_analysis)
permsea_unite(permsea_api)

add_library(permsea_library SHARED)
target_link_libraries(permsea_library PRIVATE permsea_api)
target_link_options(permsea_library PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
target_compile_features(permsea_library PUBLIC cxx_std_20)
target_include_directories(permsea_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(permsea_library PROPERTIES OUTPUT_NAME permsea EXPORT_NAME permsea
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_library(permsea::permsea ALIAS permsea_library)
