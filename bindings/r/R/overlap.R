# Over-representation of gene sets in plain lists of genes.

overlap <- function(genes, background, sets, max_padj = NULL, min_logfc = NULL, direction = NULL,
                    drop_untested = FALSE, min_size = 15, max_size = 500, adjust = "pooled",
                    id_column = NULL, list_column = NULL, background_column = NULL,
                    set_column = NULL, member_column = NULL, chip = NULL, match = "loose",
                    strict = FALSE, threads = 0, quiet = FALSE) {
  with_notices(quiet, {
    options <- checked_options(environment())
    sets <- open_sets(sets)
    chip <- open_chip(chip, sets)
    known <- if (is.null(chip)) genes_of_sets(sets) else chip$probes
    ids <- background_ids(background, known, background_column,
                          check_flag(drop_untested, "drop_untested"))
    rules <- row_rules(max_padj, min_logfc, direction)
    lists <- gene_lists(genes, ids, id_column, list_column, rules)
    sets <- close_sets(sets, if (is.null(chip)) ids else chip$genes, set_column, member_column)
    new_overlaps(options, call_library("overlap", options, quiet, lists = lists, background = ids,
                                       probes = chip$probes, genes = chip$genes, sets = sets))
  })
}

new_overlaps <- function(options, answer) {
  names <- gathered(answer$lists, "name")
  rows <- lapply(answer$lists, `[[`, "rows")
  table <- lapply(stats::setNames(nm = names(rows[[1]])), gathered, parts = rows)
  table$theme[table$theme == ""] <- NA
  shared <- stats::setNames(table$genes, table$set)
  table$genes <- vapply(table$genes, paste, "", collapse = ",")
  structure(class = "permsea_overlaps", list(
    table = list2DF(c(list(contrast = rep(names, each = length(rows[[1]]$set))), table)),
    genes = shared,
    sizes = stats::setNames(gathered(answer$lists, "size"), names),
    outside = stats::setNames(lapply(answer$lists, `[[`, "outside"), names),
    background = answer$background,
    options = options
  ))
}

as.data.frame.permsea_overlaps <- function(x, ...) x$table

print.permsea_overlaps <- function(x, n = 10, ...) {
  is_single <- length(x$sizes) == 1
  cat(sprintf("permsea overlap: %s, %s, against %s\n",
              if (is_single) counted(x$sizes, "gene") else counted(length(x$sizes), "list"),
              counted(nrow(x$table) / length(x$sizes), "set"), counted(x$background, "gene")))
  cat(with_commas(sum(x$table$padj <= 0.05)), " with padj <= 0.05\n", sep = "")
  columns <- c(if (!is_single) "contrast", "set", "size", "overlap", "expected", "pval", "padj")
  print_best_rows(x$table, columns, n)
  print_warning_count(x$notices)
  invisible(x)
}
