# Each module may include only itself and those before it.
set(modules core study engine nulls options analysis api)
if(NOT PERMSEA_LIBRARY_ONLY)
  list(APPEND modules io report analyses download job)
endif()
if(NOT PERMSEA_LIBRARY_ONLY AND NOT PERMSEA_R_SOURCES)
  list(APPEND modules cluster cli)
endif()
foreach(module IN LISTS modules)
  add_subdirectory(${module})
endforeach()

add_custom_target(permsea_layers ALL VERBATIM COMMAND ${CMAKE_COMMAND} "-DMODULES=${modules}"
  -DSOURCES=${CMAKE_CURRENT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/layers.cmake)
