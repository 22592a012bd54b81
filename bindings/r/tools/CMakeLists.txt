# The shared object that R loads. build.sh adds it to permsea's own project.
add_library(permsea_r MODULE permsea.cpp)
target_include_directories(permsea_r SYSTEM PRIVATE ${R_INCLUDE_DIR} ${CPP11_INCLUDE_DIR})
target_link_libraries(permsea_r PRIVATE permsea_job_static)
target_link_options(permsea_r PRIVATE LINKER:--exclude-libs,ALL)
# The painter is installed beside it. Libraries from modules or conda must be found again too.
set_target_properties(permsea_r PROPERTIES PREFIX "" OUTPUT_NAME permsea
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
