# What preranked(), phenotype() and model() return.

gathered <- function(parts, name) do.call(c, unname(lapply(parts, `[[`, name)))

result_table <- function(contrasts) {
  rows <- lapply(contrasts, `[[`, "rows")
  table <- lapply(stats::setNames(nm = names(rows[[1]])), gathered, parts = rows)
  for (name in c("group", "theme")) table[[name]][table[[name]] == ""] <- NA
  nes_note <- ifelse(is.na(table$nes), "no null score has the sign of es", NA_character_)
  table <- append(table, list(nes_note = nes_note), match("group", names(table)))
  if (all(is.na(table$pval_robust))) table[c("pval_robust", "padj_robust")] <- NULL
  counts <- vapply(rows, function(columns) length(columns$set), 0)
  list2DF(c(list(contrast = rep(gathered(contrasts, "name"), counts)), table))
}

gene_fits <- function(contrasts, ranking) {
  list2DF(list(contrast = rep(names(ranking), lengths(ranking)),
               gene = unlist(lapply(ranking, names), use.names = FALSE),
               logFC = gathered(contrasts, "log_fold_changes"), t = gathered(contrasts, "scores"),
               pval = gathered(contrasts, "gene_pvals"), padj = gathered(contrasts, "gene_padjs")))
}

# A row for each row of the table. A contrast with few labelings has fewer scores than others.
null_matrix <- function(scores, sets) {
  width <- max(lengths(scores))
  matrix(unlist(lapply(scores, `[`, seq_len(width))), ncol = width, byrow = TRUE,
         dimnames = list(sets, NULL))
}

new_result <- function(kind, answer, options) {
  contrasts <- answer$contrasts
  names <- gathered(contrasts, "name")
  genes_at <- function(indices) answer$genes[indices + 1L]
  ranking <- lapply(stats::setNames(contrasts, names), function(contrast) {
    stats::setNames(contrast$scores, genes_at(contrast$ranking))
  })
  table <- result_table(contrasts)
  # The contrasts take turns.
  fails <- table[intersect(c("padj", "padj_robust"), names(table))] > 0.05
  best <- order(rowSums(fails), table$place, table$log10_pval)
  table$place <- NULL
  leading_edges <- stats::setNames(table$leading_edge, table$set)
  table$leading_edge <- vapply(table$leading_edge, paste, "", collapse = ",")
  structure(class = "permsea_result", list(
    analysis = kind,
    table = table,
    best = best,
    leading_edges = leading_edges,
    contrasts = list2DF(list(name = names, positive = gathered(contrasts, "positive"),
                             permutations = gathered(contrasts, "permutations"),
                             exhaustive = gathered(contrasts, "exhaustive") == 1)),
    ranking = ranking,
    genes = if (kind == "model") gene_fits(contrasts, ranking),
    sets = stats::setNames(lapply(answer$set_members, genes_at), answer$set_names),
    null = if (isTRUE(options$keep_null > 0)) {
      null_matrix(gathered(contrasts, "null_scores"), table$set)
    },
    options = options
  ))
}

as.data.frame.permsea_result <- function(x, ...) x$table

with_commas <- function(number) format(number, big.mark = ",", scientific = FALSE, trim = TRUE)

counted <- function(count, noun) paste0(with_commas(count), " ", noun, if (count != 1) "s")

print_warning_count <- function(notices) {
  count <- sum(notices$level == "warning")
  if (count > 0) cat(counted(count, "warning"), ": see $notices\n", sep = "")
}

print_best_rows <- function(table, columns, n, best = order(table$pval)) {
  print(utils::head(table[best[best <= nrow(table)], columns], n), digits = 3, row.names = FALSE)
  if (nrow(table) > n) cat("... and", counted(nrow(table) - n, "more row"), "in $table\n")
}

print.permsea_result <- function(x, n = 10, ...) {
  contrasts <- x$contrasts
  is_single <- nrow(contrasts) == 1
  robust <- intersect("padj_robust", names(x$table))
  cat(sprintf("permsea %s: %s, %s, %s\n", x$analysis,
              if (is_single) contrasts$name else counted(nrow(contrasts), "contrast"),
              counted(length(unique(x$table$set)), "set"),
              counted(max(contrasts$permutations), "permutation")))
  cat(with_commas(sum(x$table$padj <= 0.05)), " with padj <= 0.05",
      if (length(robust) > 0) {
        sprintf(", of which %s are significant, with padj_robust <= 0.05",
                with_commas(sum(x$table$padj_robust <= 0.05)))
      },
      if (is_single) paste0("; positive means ", contrasts$positive), "\n", sep = "")
  columns <- c(if (!is_single) "contrast", "set", "size", "nes", "pval", "padj", robust)
  print_best_rows(x$table, columns, n, x$best)
  print_warning_count(x$notices)
  invisible(x)
}
