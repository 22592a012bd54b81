# The types of the options. Their ranges and choices are the library's to check.

largest_whole <- c(permutations = 2^53, seed = 2^53, keep_null = 2^53, min_size = 2^32 - 1,
                   max_size = 2^32 - 1, threads = 2^32 - 1, max_rank = 2^32 - 1, bins = 2^32 - 1)

library_options <- c(
  names(largest_whole), "weight", "precision", "refine", "strict", "alternative", "collapse",
  "duplicates", "match", "metric", "null", "class_column", "blocks", "contrast", "values", "split",
  "method", "adjust", "scale", "device"
)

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

check_whole <- function(value, name, most = 2^53) {
  if (!is_one(value, is.numeric) || value < 0 || value > most || value != trunc(value)) {
    refuse_option(name, value, sprintf("Give one whole number from 0 to %.0f.", most))
  }
  as.double(value)
}

check_strings <- function(value, name, several = FALSE) {
  if (!is.character(value) || anyNA(value) || !several && length(value) != 1) {
    refuse_option(name, value, if (several) "Give one string or more." else "Give one string.")
  }
  as_text(value, name)
}

checked_option <- function(value, name) {
  if (name == "max_size" && identical(value, Inf)) return(largest_whole[[name]])
  if (name == "alternative" && identical(value, "two.sided")) return("two-sided")
  if (name %in% names(largest_whole)) return(check_whole(value, name, largest_whole[[name]]))
  switch(name,
    weight = , precision = check_number(value, name),
    refine = , strict = as.double(check_flag(value, name)),
    check_strings(value, name, several = name == "contrast")
  )
}

# Of the arguments in `frame`, those that the library reads and that are not NULL.
checked_options <- function(frame) {
  options <- Filter(Negate(is.null), mget(intersect(library_options, names(frame)), frame))
  Map(checked_option, options, names(options))
}
