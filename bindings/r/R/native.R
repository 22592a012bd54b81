# The calls into the library.

data_arguments <- c("ranks", "expression", "classes", "samples", "design", "sets", "chip", "genes",
                    "background", "run")

# What a function gathers for the library. Its `options` are the arguments of `function_frame`.
new_call <- function(function_frame, ...) {
  others <- list(...)
  if (sum(nzchar(names(others))) < length(others)) {
    refuse("there are too many arguments without a name", "Name each option.")
  }
  own <- mget(setdiff(ls(function_frame), data_arguments), function_frame)
  list2env(list(options = Filter(Negate(is.null), c(own, others)), paths = list(), inputs = list()))
}

# Returns the `results`, and the run that is `kept`, having passed on the library's notices or
# thrown its error. src/permsea.cpp lists the verbs.
call_library <- function(verb, call = new_call(emptyenv()), ...) {
  request <- list(verb = verb, arguments = c(as_arguments(call$options), call$paths),
                  inputs = call$inputs, ...)
  bar <- progress_bar(!isTRUE(call$options$quiet) &&
                        isTRUE(getOption("permsea.progress", interactive())))
  on.exit(bar$clear())
  answer <- .Call(native_call_library, request, bar$show)
  bar$clear()
  notices <- answer$notices
  Map(notify, notices$level, notices$code, notices$subject, in_r_terms(notices$text),
      notices$is_main == 1)
  if (!is.null(answer[["error"]])) {
    fail(in_r_terms(answer$error), switch(as.character(answer$status), "2" = "permsea_input_error",
                                          "75" = "permsea_stopped", "permsea_run_error"))
  }
  answer
}

# Evaluates `gather`, which adds the data to `call`, and runs the analysis.
analyse <- function(analysis, call, sets, chip, gather) {
  usual <- formals(get(analysis))
  is_usual <- vapply(names(call$options), function(n) identical(call$options[[n]], usual[[n]]), NA)
  changed <- sprintf("%s = %s", names(call$options), vapply(call$options, deparse1, ""))[!is_usual]
  typed <- sprintf("permsea::%s(%s)", analysis, paste(c("...", changed), collapse = ", "))
  is_verbose <- isTRUE(call$options[["verbose"]]) || isTRUE(call$options[["check"]])
  with_notices(call$options$quiet, is_verbose, {
    force(gather)
    add_sets(call, sets)
    add_chip(call, chip)
    if (isTRUE(call$options[["check"]])) {
      said <- call_library("check", call, analysis = analysis)$results
      structure(list(text = in_r_terms(said)), class = "permsea_check")
    } else {
      answer <- call_library("run", call, analysis = analysis, typed = typed)
      out <- call$options[["out"]]
      result_of(answer$results, if (is.null(out)) answer$kept else stamped(out))
    }
  })
}

print.permsea_check <- function(x, ...) {
  cat(x$text)
  invisible(x)
}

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
