# A score of each set in each cell.

score <- function(expression, sets, method = NULL, permutations = 1000, seed = 1, min_size = 3,
                  max_size = 500, max_rank = NULL, weight = NULL, bins = 100,
                  alternative = "greater", layer = NULL, id_column = NULL, set_column = NULL,
                  member_column = NULL, chip = NULL, collapse = NULL, duplicates = NULL,
                  match = "loose", device = "auto", threads = 0, quiet = FALSE, values = NULL,
                  group = NULL, samples = NULL, embedding = NULL, ...) {
  call <- new_call(environment(), ...)
  analyse("score", call, sets, chip, {
    opened <- add_expression(call, expression, "counts")
    if (!is.null(opened$layers) || is_sparse(opened$values)) add_cells(call, opened, NULL)
    columns <- c(group, if (is.character(embedding)) grep(",", embedding, value = TRUE))
    if (length(columns) > 0) {
      own <- intersect(c(group, unlist(strsplit(columns, ","))), names(opened$samples))
      if (length(own) > 0) opened$samples <- opened$samples[own]
      add_samples(call, "samples", sheet_of_vector(samples, group), opened)
    }
  })
}

new_scores <- function(parts) {
  matrices <- lapply(parts[c("score", "z", "pval")], function(values) {
    if (length(values) == 0) return(NULL)
    matrix(values, ncol = length(parts$sets), byrow = TRUE,
           dimnames = list(parts$cells, parts$sets))
  })
  structure(c(matrices, list(sizes = stats::setNames(parts$sizes, parts$sets),
                             best = if (length(parts$best) > 0) list2DF(parts$best))),
            class = "permsea_scores")
}

print.permsea_scores <- function(x, ...) {
  controls <- x$options$permutations
  cat(sprintf("permsea score (%s): %s, %s, %s\n", x$options$method, counted(nrow(x$score), "cell"),
              counted(ncol(x$score), "set"), counted(controls, "control set")))
  print(utils::head(x$score, c(5, 3)), digits = 3)
  cat("See $score", if (controls > 0) ", $z and $pval", "\n", sep = "")
  print_warning_count(x$notices)
  invisible(x)
}
