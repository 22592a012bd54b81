# What preranked(), phenotype() and model() return.

gathered <- function(parts, name) do.call(c, unname(lapply(parts, `[[`, name)))

with_integers <- function(columns, names) {
  list2DF(replace(columns, names, lapply(columns[names], as.integer)))
}

# A list with the first sizes[1] of `values`, then the next sizes[2], and so on.
parted <- function(values, sizes, names) {
  owners <- structure(rep(seq_along(sizes), sizes), levels = as.character(seq_along(sizes)),
                      class = "factor")
  stats::setNames(split(values, owners), names)
}

# Those of `shown` that differ from their `ids`, named by those. `shown` may be empty.
renamings <- function(ids, shown) {
  if (length(shown) == 0) shown <- ids
  stats::setNames(shown, ids)[shown != ids]
}

gene_fits <- function(contrasts, ranking) {
  fits <- list2DF(list(contrast = rep(names(ranking), lengths(ranking)),
                       gene = unlist(lapply(ranking, names), use.names = FALSE),
                       logFC = gathered(contrasts, "log_fold_changes"),
                       t = gathered(contrasts, "t"), pval = gathered(contrasts, "pvals"),
                       padj = gathered(contrasts, "padjs")))
  if (anyNA(fits$t)) fits[["F"]] <- gathered(contrasts, "scores")^2
  fits
}

# A row for each row of the table. A contrast with few labelings has fewer scores than others.
null_matrix <- function(parts) {
  width <- max(gathered(parts$contrasts, "kept"))
  if (width == 0) return(NULL)
  rows <- parted(parts$extra$null_row + 1, gathered(parts$contrasts, "rows"), NULL)
  scores <- Map(parts$contrasts, rows, f = function(contrast, own) {
    all <- matrix(contrast$null_scores, ncol = contrast$kept, byrow = TRUE)
    all[own, match(seq_len(width), seq_len(contrast$kept)), drop = FALSE]
  })
  `rownames<-`(do.call(rbind, scores), parts$table$set)
}

new_result <- function(parts) {
  contrasts <- parts$contrasts
  names <- gathered(contrasts, "name")
  genes_at <- function(indices) parts$genes[indices + 1L]
  ranking <- lapply(stats::setNames(contrasts, names), function(contrast) {
    stats::setNames(contrast$scores, genes_at(contrast$ranking))
  })
  table <- with_integers(parts$table, c("size", "rank_at_max"))
  places <- unlist(lapply(contrasts, function(contrast) order(contrast$best)))
  structure(class = "permsea_result", list(
    analysis = parts$settings$mode,
    table = table,
    best = order(parts$extra$verdict, places, table$log10_pval),  # The contrasts take turns.
    leading_edges = if (parts$compact) {
      stats::setNames(strsplit(table$leading_edge, ",", fixed = TRUE), table$set)
    } else {
      parted(genes_at(parts$leading_genes), parts$extra$leading_edge_size, table$set)
    },
    contrasts = list2DF(sapply(c("name", "positive", "permutations", "exhaustive"), gathered,
                               parts = contrasts, simplify = FALSE)),
    ranking = ranking,
    genes = if (parts$settings$mode == "model") gene_fits(contrasts, ranking),
    sets = parted(genes_at(parts$members), diff(parts$offsets), parts$sets),
    symbols = renamings(parts$genes, parts$symbols),
    titles = renamings(parts$sets, parts$titles),
    null = null_matrix(parts)
  ))
}

# Of any analysis. `record` is what save_run() and report() work from.
result_of <- function(parts, record) {
  make <- switch(parts$analysis, score = new_scores, overlap = new_overlaps, new_result)
  result <- make(parts)
  result$options <- options_of(parts$settings)
  result$notices <- list2DF(parts$notices)
  result$notices$text <- in_r_terms(result$notices$text)
  result$record <- record
  result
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
