foreach(module core study engine nulls analysis cluster io report cli)
  add_subdirectory(${module})
endforeach()
