foreach(module core study engine nulls analysis cluster io report api cli)
  add_subdirectory(${module})
endforeach()
target_link_libraries(permsea_io PRIVATE permsea_analysis)  # for the identity of a checkpoint
