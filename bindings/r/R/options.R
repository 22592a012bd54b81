# The arguments, spelled as the program's flags would be. The library checks ranges and choices.

is_one <- function(value, is_type) is_type(value) && length(value) == 1 && !is.na(value)

refuse_option <- function(name, value, remedy) {
  shown <- deparse(value, width.cutoff = 40, nlines = 2)
  if (length(shown) > 1) shown <- paste0(shown[1], "...")
  refuse(sprintf("`%s = %s` is not allowed", name, shown), remedy)
}

check_flag <- function(value, name) {
  if (!is_one(value, is.logical)) refuse_option(name, value, "Give TRUE or FALSE.")
  value
}

check_number <- function(value, name) {
  if (!is_one(value, is.numeric)) refuse_option(name, value, "Give one number.")
  as.double(value)
}

check_whole <- function(value, name, least = 0) {
  if (check_number(value, name) < least || value > 2^53 || value != trunc(value)) {
    refuse_option(name, value, sprintf("Give one whole number from %d to %.0f.", least, 2^53))
  }
  as.double(value)
}

as_argument <- function(value, name) {
  if (!is.atomic(value) || length(value) == 0 || anyNA(value)) {
    refuse_option(name, value, "Give a string, a number, TRUE or FALSE.")
  }
  if (is.logical(value)) return(tolower(value))
  text <- as_text(value, name)
  if (is.double(value)) text <- ifelse(as.double(text) == value, text, sprintf("%.17g", value))
  switch(name,
    max_size = sub("^Inf$", "4294967295", text),
    alternative = sub("^two[.]sided$", "two-sided", text),
    pseudobulk = paste(text, collapse = ","),
    sample_columns = if (length(text) == 1) strsplit(text, ",", fixed = TRUE)[[1]] else text,
    reference = if (is.null(names(value))) text else paste0(names(value), "=", text),
    out = path.expand(text),
    text
  )
}

as_arguments <- function(options) {
  if (identical(as.vector(options$threads) == 0, TRUE)) options$threads <- NULL
  Map(as_argument, options, names(options))
}

# A run's settings as arguments would have them.
options_of <- function(settings) {
  settings <- Filter(nzchar, settings)
  lapply(stats::setNames(settings, chartr("-", "_", names(settings))), function(text) {
    number <- suppressWarnings(as.double(text))
    switch(text, true = TRUE, false = FALSE, if (is.na(number)) text else number)
  })
}
