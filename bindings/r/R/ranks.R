# Ranked lists: a named vector, a matrix, a list of vectors, or a table of results.

fold_change_headings <- c("log2foldchange", "logfc", "log2fc", "avglog2fc", "avglogfc",
                          "logfoldchange", "logfoldchanges", "lfc", "avgdiff")

# The best first, as in docs/inputs.md.
score_headings <- c("stat", "t", "scores", fold_change_headings, "score", "statistic", "metric",
                    "z", "zscore", "tvalue", "tstat", "tstatistic", "teststat")

# A score with no sign agrees with all the raised genes, so the lowered ones are judged apart.
sign_against <- function(score, change) {
  usable <- is.finite(score) & !is.na(change) & change != 0
  raised <- score[usable & change > 0]
  lowered <- score[usable & change < 0]
  few <- sum(usable) %/% 100
  if (length(raised) > few && sum(raised) < 0) return("opposite")
  if (length(lowered) > few && sum(lowered) > 0) "absent" else "agrees"
}

# Says why the column `name` is doubted. The list is ranked by `chosen`.
doubt_sign <- function(name, sign, chosen, change) {
  if (sign == "absent" && name != chosen) {
    note("unsigned-statistic", "ranks", name, " has no sign, so ", chosen, " is used; to weigh ",
         "each gene's noise, rank by sign(", change, ") * sqrt(pmax(", name, ", 0))")
  } else if (sign != "agrees") {
    warn("score-sign", "ranks", name, " does not agree in sign with ", change, ", so ",
         if (name == chosen) "a positive result need not mean raised" else paste(chosen, "is used"),
         "; `score_column` names the score")
  }
}

column_as_scores <- function(numbers, heading) list(name = heading, values = numbers[[heading]])

# NULL unless `p` is the heading of one column whose p-values can rank the genes.
scores_of_p <- function(numbers, change, p) {
  if (length(p) != 1) return(NULL)
  z <- signed_z(numbers[[p]], numbers[[change]])
  if (is.numeric(z)) return(list(name = sprintf("sign(%s) x z(%s)", change, p), values = z))
  note("unusable-p-values", "ranks", z, ", so the genes are ranked by ", change,
       ", which ignores their noise")
  NULL
}

# The `name` and the `values` of the scores to rank by, from `numbers`, a list of columns.
choose_score <- function(numbers, score_column) {
  headings <- plain_heading(names(numbers))
  with_heading <- function(wanted) names(numbers)[order(match(headings, wanted), na.last = NA)]
  candidates <- if (is.null(score_column)) with_heading(score_headings) else score_column
  if (length(numbers) == 1) candidates <- names(numbers)
  if (length(candidates) == 0 || anyDuplicated(plain_heading(candidates))) {
    refuse(paste("ranks: cannot tell which column is the score:", examples(names(numbers), 30)),
           "Name one with `score_column`, or test each of them with `all_columns = TRUE`.")
  }
  change <- with_heading(fold_change_headings)[1]
  if (is.na(change)) return(column_as_scores(numbers, candidates[1]))
  signs <- vapply(numbers[candidates], sign_against, "", numbers[[change]])
  best <- match("agrees", signs, nomatch = 1)
  squared <- with_heading(c("f", "lr"))
  if (is.null(score_column) && candidates[best] == change) {
    made <- scores_of_p(numbers, change, with_heading(c("pvalue", "pval", "pvals", "p")))
    if (!is.null(made)) return(made)
    if (length(squared) > 0) doubt_sign(squared[1], "absent", change, change)
  }
  for (i in seq_len(best)) doubt_sign(candidates[i], signs[i], candidates[best], change)
  column_as_scores(numbers, candidates[best])
}

# The heading of the column that parts a long table into lists, or NULL.
choose_lists <- function(columns, ids) {
  parting <- plain_heading(names(columns)) %in% c("cluster", "clusterid", "group", "contrast")
  repeats <- function(list) sum(duplicated(paste(list, ids)[nzchar(ids)]))
  for (name in names(columns)[parting]) {
    if (plain_heading(name) == "cluster" || repeats(columns[[name]]) < repeats("") / 2) return(name)
  }
}

# One row for each gene, and a further row for each time that one list repeats it.
table_of_lists <- function(ids, scores, lists) {
  occurrence <- data.table::rowid(lists, ids)
  keys <- paste(occurrence, ids)
  first <- !duplicated(keys)
  values <- matrix(NA_real_, sum(first), nlevels(lists))
  values[cbind(match(keys, keys[first]), as.integer(lists))] <- scores
  gene_table(values, ids[first], levels(lists), "ranks")
}

table_of_frame <- function(frame, known, id_column, score_column, list_column, all_columns) {
  if (nrow(frame) == 0) refuse("ranks: it has no rows", "Check how it was filtered.")
  heading <- function(given, option) {
    if (!is.null(given)) names(frame)[named_column(frame, given, option, "ranks")]
  }
  score_column <- heading(score_column, "score_column")
  taken <- take_ids(frame, id_column, known, "ranks")
  lists <- if (is.null(list_column)) {
    choose_lists(taken$rest, taken$ids)
  } else if (!identical(list_column, "none")) {
    heading(list_column, "list_column")
  }
  if (is.null(score_column)) {
    may_be_score <- all_columns | plain_heading(names(taken$rest)) %in% score_headings
    refuse_numbers_as_text(taken$rest[may_be_score & !is_gene_heading(names(taken$rest))], "ranks")
  }
  numbers <- Filter(is_number_column, taken$rest[!names(taken$rest) %in% lists])
  if (length(numbers) == 0 || !all(score_column %in% names(numbers))) {
    refuse(paste("ranks:", if (is.null(score_column)) "no column holds numbers" else
      paste(score_column, "is not a column of scores")), "Convert the scores with as.numeric().")
  }
  if (all_columns) {
    if (!is.null(c(score_column, lists))) {
      refuse(paste("`all_columns` cannot be used with the column", c(score_column, lists)[1]),
             "Leave out `score_column`, and give `list_column = \"none\"`.")
    }
    return(gene_table(unlist(numbers, use.names = FALSE), taken$ids, names(numbers), "ranks"))
  }
  score <- choose_score(numbers, score_column)
  if (length(taken$rest) > 1) {
    note("chosen-columns", "ranks", "scores from ", score$name,
         if (!is.null(lists)) paste(", a list for each", lists))
  }
  if (is.null(lists)) {
    return(c(gene_table(score$values, taken$ids, "ranks", "ranks"), ranked_by = score$name))
  }
  if (anyNA(frame[[lists]])) {
    refuse(sprintf("ranks: row %d has no %s", which(is.na(frame[[lists]]))[1], lists),
           "Fill it in, or remove the row.")
  }
  labels <- as_text(frame[[lists]], "ranks")
  c(table_of_lists(taken$ids, score$values, factor(labels, unique(labels))), ranked_by = score$name)
}

is_scores <- function(value) is.numeric(value) && length(dim(value)) < 2 && !is.null(names(value))

table_of_vectors <- function(ranks) {
  if (length(ranks) == 0 || !all(vapply(ranks, is_scores, NA))) {
    refuse("ranks: a list must hold numeric vectors that are named by their genes",
           "Make each with setNames(scores, genes). For chosen genes, use permsea::overlap().")
  }
  names <- if (is.null(names(ranks))) seq_along(ranks) else names(ranks)
  table_of_lists(as_text(unlist(lapply(ranks, names), use.names = FALSE), "ranks"),
                 unlist(ranks, use.names = FALSE),
                 factor(rep(seq_along(ranks), lengths(ranks)),
                        labels = make.unique(as_text(names, "ranks"))))
}

rank_table <- function(ranks, known, id_column, score_column, list_column, all_columns) {
  if (inherits(ranks, c("TopTags", "DGELRT", "DGEExact"))) {
    ranks <- if (is.null(ranks$genes)) ranks$table else cbind(ranks$genes, ranks$table)
  }
  if (is_frame(ranks)) {
    return(table_of_frame(plain_frame(ranks), known, id_column, score_column, list_column,
                          check_flag(all_columns, "all_columns")))
  }
  idle_unless_frame(id_column = id_column, score_column = score_column, list_column = list_column,
                    subject = "ranks")
  if (is_scores(ranks)) return(gene_table(ranks, names(ranks), "ranks", "ranks"))
  if (is.list(ranks) && !is.object(ranks)) return(table_of_vectors(ranks))
  if (is_text_column(ranks)) {
    refuse("`ranks` is only names of genes", paste(
      "Give setNames(scores, genes). For chosen genes in no order, use permsea::overlap()."
    ))
  }
  if (!is.matrix(ranks) && !is_a(ranks, "Matrix")) {
    refuse(paste("`ranks` is", if (is.numeric(ranks)) "without names" else described(ranks)),
           paste("Give setNames(scores, genes), a matrix with a list in each column, or a table",
                 "such as results(dds), topTable(fit, number = Inf) or read.delim(path)."))
  }
  ranks <- check_matrix(ranks, "ranks")
  columns <- if (is.null(colnames(ranks))) seq_len(ncol(ranks)) else colnames(ranks)
  gene_table(ranks, rownames(ranks), columns, "ranks")
}
