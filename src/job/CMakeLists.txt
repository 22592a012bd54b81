# permsea/job.hpp. Whoever links either library sees only the public headers.
add_library(permsea_job_objects OBJECT job.cpp)
target_link_libraries(permsea_job_objects PRIVATE permsea_analyses permsea_download)

# For the bindings, which must work wherever they are copied.
add_library(permsea_job_static STATIC $<TARGET_OBJECTS:permsea_job_objects>)
add_library(permsea_job SHARED $<TARGET_OBJECTS:permsea_job_objects>)
foreach(library permsea_job_static permsea_job)
  target_link_libraries(${library} PRIVATE permsea_analyses permsea_download)
  target_compile_features(${library} PUBLIC cxx_std_20)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()
target_link_options(permsea_job PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
set_target_properties(permsea_job PROPERTIES EXPORT_NAME job
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_library(permsea::job ALIAS permsea_job)
