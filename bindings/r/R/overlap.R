# Over-representation of gene sets in plain lists of genes.

overlap <- function(genes, background, sets, max_padj = NULL, min_logfc = NULL, direction = NULL,
                    drop_untested = TRUE, min_size = 15, max_size = 500, adjust = "pooled",
                    id_column = NULL, list_column = NULL, background_column = NULL,
                    set_column = NULL, member_column = NULL, chip = NULL, match = "loose",
                    strict = FALSE, threads = 0, quiet = FALSE, ...) {
  call <- new_call(environment(), ...)
  analyse("overlap", call, sets, chip, {
    add_lists(call, genes)
    add_background(call, background)
  })
}

new_overlaps <- function(parts) {
  names <- gathered(parts$lists, "name")
  table <- with_integers(parts$table, c("size", "overlap"))
  structure(class = "permsea_overlaps", list(
    table = table,
    genes = parted(parts$background[parts$shared_genes + 1L], table$overlap, table$set),
    sizes = stats::setNames(lengths(lapply(parts$lists, `[[`, "genes")), names),
    outside = stats::setNames(lapply(parts$lists, `[[`, "outside"), names),
    symbols = renamings(parts$background, parts$symbols),
    titles = renamings(parts$sets, parts$titles),
    background = length(parts$background)
  ))
}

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
