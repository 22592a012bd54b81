foreach(module core study engine nulls analysis api)
  add_subdirectory(${module})
endforeach()
if(PERMSEA_LIBRARY_ONLY)
  return()
endif()

foreach(module cluster io report cli)
  add_subdirectory(${module})
endforeach()
target_link_libraries(permsea_io PRIVATE permsea_analysis)  # for the identity of a checkpoint
