foreach(module core input study engine stats cluster output app)
  add_subdirectory(${module})
endforeach()
