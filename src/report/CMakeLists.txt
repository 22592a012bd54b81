find_library(MUJS_LIBRARY mujs REQUIRED)
find_path(MUJS_INCLUDE_DIR mujs.h REQUIRED)
permsea_module(report permsea_options permsea_io ${MUJS_LIBRARY} ${LIBZIP_LIBRARY} nlohmann_json::nlohmann_json
               ${CMAKE_DL_LIBS})
target_include_directories(permsea_report SYSTEM PRIVATE ${MUJS_INCLUDE_DIR} ${LIBZIP_INCLUDE_DIR})
file(GLOB page CONFIGURE_DEPENDS page/* figures/*.js)
permsea_embed(permsea_report ${page})

# Loaded only to make a PDF or a PNG: see figures/painter.h. The program's RUNPATH leads to it.
add_library(permsea_painter MODULE figures/painter.c)
target_link_libraries(permsea_painter PRIVATE PkgConfig::PAINTING)
set_target_properties(permsea_painter PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(permsea_report permsea_painter)
if(SKBUILD)
  install(TARGETS permsea_painter DESTINATION permsea_command)
  set(CMAKE_INSTALL_RPATH "$ORIGIN" PARENT_SCOPE)  # for the command, which lies beside it
endif()
