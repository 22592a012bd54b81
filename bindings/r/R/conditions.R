# Errors and notices, as R's conditions.

fail <- function(message, class) {
  stop(errorCondition(message, class = c(class, "permsea_error")))
}

refuse <- function(cause, remedy) {
  fail(paste0(cause, "\n  ", remedy), "permsea_input_error")
}

notify <- function(level, code, subject, text, is_main = level != "note") {
  line <- if (nzchar(subject)) paste0(subject, ": ", text) else text
  is_note <- level == "note"
  notice <- structure(
    list(message = if (is_note) paste0(line, "\n") else line, call = NULL,
         level = level, code = code, subject = subject, text = text, is_main = is_main),
    class = c(paste0("permsea_", level), "permsea_notice",
              if (is_note) "message" else "warning", "condition")
  )
  if (is_note) message(notice) else warning(notice)
}

note <- function(code, subject, ...) {
  notify("note", code, subject, paste0(...), is_main = code == "unused-weights")
}

warn <- function(code, subject, ...) notify("warning", code, subject, paste0(...))

# Evaluates `result`, and adds to it every notice that this gave.
with_notices <- function(quiet, verbose, result) {
  check_flag(quiet, "quiet")
  given <- list()
  result <- withCallingHandlers(result, permsea_notice = function(notice) {
    given[[length(given) + 1]] <<- notice
    if (notice$level == "note" && (quiet || !(verbose || notice$is_main))) {
      invokeRestart("muffleMessage")
    }
  })
  fields <- c(level = "level", code = "code", subject = "subject", text = "text")
  result$notices <- list2DF(lapply(fields, function(field) vapply(given, `[[`, "", field)))
  result
}

# The library writes `metric=diff` for `metric = "diff"`.
in_r_terms <- function(text) {
  text <- gsub("`permsea download ([a-z-]+) --species (\\w+)`",
               "`permsea::download(\"\\1\", \"\\2\")`", text)
  text <- gsub("`([a-z_]+)=(-?[0-9.]+(e[-+]?[0-9]+)?|-?[iI]nf)`", "`\\1 = \\2`", text)
  text <- gsub("`([a-z_]+)=(['\"]?)([^`]*)\\2`", "`\\1 = \"\\3\"`", text, perl = TRUE)
  text <- gsub("\\bpermsea (preranked|phenotype|model|score|overlap|report)\\b",
               "permsea::\\1()", text)
  replaced(text, c(
    "`no_drop_untested`" = "`drop_untested = FALSE`",
    "`no_refine`" = "`refine = FALSE`",
    "pass `overwrite`" = "pass `overwrite = TRUE`",
    "a `design_matrix`" = "a matrix as `design`",
    "Choose from: false, true." = "Give TRUE or FALSE.",
    "AnnData keeps them in raw or a layer" = "Seurat keeps them as \"counts\""
  ))
}

replaced <- function(text, replacements) {
  for (old in names(replacements)) text <- gsub(old, replacements[[old]], text, fixed = TRUE)
  text
}

# "A, B, C, D, E, ..."
examples <- function(names, most = 5) {
  paste(c(utils::head(names, most), if (length(names) > most) "..."), collapse = ", ")
}

described <- function(value) {
  if (is.null(value)) "NULL" else paste("of class", class(value)[1])
}
