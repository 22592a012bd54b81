# The calls into the library.

# Returns what src/to_r.hpp makes, having passed on the library's notices or thrown its error.
call_library <- function(kind, options, quiet, ...) {
  request <- list(kind = kind, options = options, ...)
  bar <- progress_bar(!quiet && isTRUE(getOption("permsea.progress", interactive())))
  on.exit(bar$clear())
  answer <- .Call(native_analyse, request, bar$show)
  bar$clear()
  if (!is.null(answer[["error"]])) {
    fail(in_r_terms(answer$error),
         if (answer$bad_input) "permsea_input_error" else "permsea_run_error")
  }
  notices <- answer$notices
  Map(notify, notices$level, notices$code, notices$subject, in_r_terms(notices$text))
  answer
}

# The signed z of each p-value, or else a string that says why they cannot rank the genes.
signed_z <- function(pvals, changes) .Call(native_signed_z, as.double(pvals), as.double(changes))

progress_bar <- function(is_shown) {
  width <- 0
  write_line <- function(line) cat("\r", formatC(line, width = -width), sep = "", file = stderr())
  list(
    show = function(is_refining, done, total) {
      if (!is_shown) return()
      share <- min(done / max(total, 1), 1)
      line <- sprintf("[%-30s] %3.0f%%%s", strrep("=", 30 * share), 100 * share,
                      if (is_refining) " of the small p-values" else "")
      width <<- max(width, nchar(line))
      write_line(line)
    },
    clear = function() {
      if (width == 0) return()
      write_line("")
      width <<- 0
      write_line("")
    }
  )
}
