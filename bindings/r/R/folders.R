# A run's folder: saving and loading it, and the report, figures and exports that are made from it.
#
# A result's `record` is the run in the library's memory, the files that saveRDS() has made of that,
# or a folder.

stamped <- function(folder) {
  files <- file.path(normalizePath(folder), c("results.h5", "scores.h5ad"))
  list(folder = normalizePath(folder), stamp = file.info(files)[c("size", "mtime")])
}

# src/kept_run.hpp calls this when R stores a result.
packed_files <- function(record) {
  with_folder(record, function(folder) {
    files <- list.files(folder, full.names = TRUE)
    # R drops the names of the outer list.
    list(stats::setNames(Map(readBin, files, "raw", file.size(files)), basename(files)))
  })
}

# Returns use(folder), for a folder that holds the run.
with_folder <- function(record, use) {
  if (is.list(record) && !is.null(record$folder)) {
    if (!dir.exists(record$folder) || !identical(stamped(record$folder), record)) {
      refuse(paste(record$folder, "has changed since this result was read from it"),
             "Read it again with load_run().")
    }
    return(use(record$folder))
  }
  folder <- tempfile()
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  if (is.raw(record)) call_library("save", kept = record, to = folder)
  for (name in if (is.list(record)) names(record[[1]])) {
    writeBin(record[[1]][[name]], file.path(folder, basename(name)))
  }
  use(folder)
}

record_of <- function(result, subject) {
  if (!inherits(result, c("permsea_result", "permsea_overlaps", "permsea_scores"))) {
    refuse(sprintf("`%s` is %s", subject, described(result)), "Give what an analysis returned.")
  }
  if (is.null(result$record)) {
    refuse("this result has no record of its run", "Run the analysis again, and give it `out`.")
  }
  result$record
}

save_run <- function(result, folder, overwrite = FALSE, report = TRUE) {
  record <- record_of(result, "result")
  folder <- as_argument(folder, "out")
  write <- function(verb, ...) {
    call_library(verb, to = folder, overwrite = check_flag(overwrite, "overwrite"),
                 report = check_flag(report, "report"), ...)
  }
  if (is.raw(record)) {
    write("save", kept = record)
  } else if (!identical(record$folder, normalizePath(folder, mustWork = FALSE))) {
    with_folder(record, function(from) write("copy", folder = from))
  }
  invisible(folder)
}

load_run <- function(folder, contrast = NULL) {
  folder <- as_argument(folder, "out")
  parts <- call_library("load", folder = folder, names = as_text(unique(contrast), "contrast"))
  result_of(parts$results, stamped(folder))
}

report <- function(run, figure = NULL, plot = NULL, top = NULL, export = NULL, contrast = NULL,
                   out = NULL, overwrite = FALSE, ...) {
  call <- new_call(environment(), ...)
  write <- function(folder) invisible(call_library("report", call, folder = folder)$results)
  if (is_path(run)) return(write(path.expand(run)))
  record <- record_of(run, "run")
  if (is.null(out) && (is.raw(record) || is.null(record$folder))) {
    refuse("this result has no folder", "Say where to write, with `out`.")
  }
  with_folder(record, write)
}

plot.permsea_result <- function(x, figure = NULL, set = NULL, file = NULL, ...) {
  if (is.null(c(figure, set))) figure <- if (inherits(x, "permsea_scores")) "heatmap" else "dot"
  if (is.null(file) && !requireNamespace("png", quietly = TRUE)) {
    refuse("showing a figure needs the package png", "Install it, or name a `file` to write.")
  }
  folder <- tempfile()
  on.exit(unlink(folder, recursive = TRUE))
  format <- if (is.null(file)) "png" else tolower(tools::file_ext(file))
  drawn <- report(x, figure, set, out = folder, format = format, ...)
  if (is.null(file)) {
    lapply(drawn, show_png)
  } else if (length(drawn) != 1) {
    refuse(paste("that makes", counted(length(drawn), "figure")),
           "Choose one `contrast` and one `set`, or write them all with report().")
  } else if (!file.copy(drawn, file, overwrite = TRUE)) {
    fail(paste("cannot write", file), "permsea_run_error")
  }
  invisible(x)
}

show_png <- function(file) {
  picture <- png::readPNG(file, native = TRUE)
  old <- graphics::par(mar = rep(0, 4))
  on.exit(graphics::par(old))
  graphics::plot.new()
  graphics::plot.window(c(0, ncol(picture)), c(0, nrow(picture)), asp = 1, xaxs = "i", yaxs = "i")
  graphics::rasterImage(picture, 0, 0, ncol(picture), nrow(picture))
}
