# Adds the shared object that R loads to permsea's own project, which it is linked with statically.
function(permsea_r_module)
  file(GLOB sources ${PROJECT_SOURCE_DIR}/r/*.cpp)
  add_library(permsea_r MODULE ${sources})
  target_include_directories(permsea_r SYSTEM PRIVATE ${R_INCLUDE_DIR} ${CPP11_INCLUDE_DIR})
  target_link_libraries(permsea_r PRIVATE permsea_api)
  target_link_options(permsea_r PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(permsea_r PROPERTIES PREFIX "" OUTPUT_NAME permsea)
endfunction()

# The project has not yet set its flags, nor defined the library.
cmake_language(DEFER CALL permsea_r_module)
