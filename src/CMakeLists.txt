foreach(module core study engine nulls analysis api)
  add_subdirectory(${module})
endforeach()
if(PERMSEA_SANITIZE)  # The tests would take too long with these two unoptimised.
  target_compile_options(permsea_engine PRIVATE -O1)
  target_compile_options(permsea_nulls PRIVATE -O1)
endif()
if(PERMSEA_LIBRARY_ONLY)
  return()
endif()

foreach(module cluster io report cli)
  add_subdirectory(${module})
endforeach()
target_link_libraries(permsea_io PRIVATE permsea_analysis)  # for the identity of a checkpoint
