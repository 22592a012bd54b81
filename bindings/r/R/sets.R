# Getting gene sets.

download <- function(names, species = "human", release = NULL, mirror = NULL) {
  call <- new_call(emptyenv(), species = species, release = release, mirror = mirror)
  writeLines(call_library("download", call, names = as_argument(names, "names"))$results)
}

read_gmt <- function(path) {
  call <- new_call(emptyenv(), set_format = "gmt", device = "cpu")
  add_path(call, "sets", as_argument(path, "path"))
  suppressMessages(call_library("read_sets", call)$results)
}
