# A score of each set in each cell.

score <- function(expression, sets, method = "ucell", permutations = 1000, seed = 1, min_size = 15,
                  max_size = 500, max_rank = NULL, weight = NULL, bins = 100,
                  alternative = "greater", layer = NULL, id_column = NULL, set_column = NULL,
                  member_column = NULL, chip = NULL, collapse = NULL, duplicates = NULL,
                  match = "loose", device = "auto", threads = 0, quiet = FALSE, values = NULL) {
  with_notices(quiet, {
    options <- checked_options(environment())
    make_table <- function(known) {
      matrix <- open_expression(expression, known, id_column, layer, "counts")$values
      list(table = expression_table(matrix), cells = colnames(matrix))
    }
    inputs <- prepare_inputs(make_table, sets, options, chip, set_column, member_column)
    answer <- call_library("score", options, quiet, table = inputs$table, sets = inputs$sets)
    names <- list(inputs$cells, answer$sets)
    matrices <- lapply(answer[c("score", "z", "pval")], function(matrix) {
      if (!is.null(matrix)) `dimnames<-`(matrix, names)
    })
    structure(c(matrices, list(sizes = stats::setNames(answer$sizes, answer$sets),
                               options = options)), class = "permsea_scores")
  })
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
