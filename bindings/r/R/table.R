# A matrix of genes, as src/from_r.hpp reads it.

is_sparse <- function(value) is_a(value, "sparseMatrix")

# A matrix of doubles or a dgCMatrix is not copied.
gene_table <- function(values, ids, columns, subject) {
  table <- list(ids = as_text(ids, subject), columns = as_text(columns, subject))
  if (is_sparse(values)) {
    for (class in c("CsparseMatrix", "generalMatrix", "dMatrix")) {
      values <- methods::as(values, class)
    }
    return(c(table, list(values = values@x, offsets = values@p, indices = values@i)))
  }
  c(table, list(values = if (is.double(values)) values else as.double(values)))
}

check_matrix <- function(values, subject) {
  if (!is_sparse(values) && !is.matrix(values)) values <- as.matrix(values)
  if (!is_sparse(values) && !is.numeric(values)) {
    refuse(sprintf("%s: the matrix holds %s values", subject, typeof(values)),
           "Give a matrix of numbers, with the genes as its row names.")
  }
  if (any(dim(values) == 0)) {
    refuse(paste0(subject, ": it has no rows or no columns"), "Check how it was filtered.")
  }
  if (is.null(rownames(values))) {
    refuse(paste0(subject, ": the rows have no names"), "Set rownames() to the genes.")
  }
  values
}

read_chip <- function(path) {
  file <- check_file(path, "chip")
  is_csv <- grepl("[.]csv([.]gz)?$", path, ignore.case = TRUE)
  utils::read.delim(file, sep = if (is_csv) "," else "\t", quote = if (is_csv) "\"" else "",
                    colClasses = "character", check.names = FALSE)
}

# Returns the `probes` and their `genes`, or NULL.
open_chip <- function(chip, sets) {
  if (is.null(chip)) return(NULL)
  if (is_one(chip, is.character) && is.null(names(chip))) chip <- read_chip(chip)
  if (is.atomic(chip) && !is.null(names(chip))) {
    columns <- list(as_text(names(chip), "chip"), as_text(chip, "chip"))
  } else {
    columns <- if (is_frame(chip)) id_columns(plain_frame(chip), "chip")
  }
  if (length(columns) < 2) {
    refuse("`chip` does not map probes to genes",
           "Give genes named by their probes, or a data frame or file with probes and then genes.")
  }
  best <- 1 + best_matching(columns[-1], genes_of_sets(sets), "chip = chip[c(1, n)]", "chip")
  if (length(columns) > 2) {
    note("chosen-columns", "chip", "probes from ", names(columns)[1], ", genes from ",
         names(columns)[best])
  }
  list(probes = columns[[1]], genes = sub("^-+$", "", columns[[best]]))
}

# The gene of each of `ids`, or "". A probe's first row wins.
genes_by_chip <- function(ids, chip, is_loose) {
  rows <- match(ids, chip$probes)
  if (is_loose && anyNA(rows)) {
    spellings <- folded(chip$probes)
    distinct <- spellings[!duplicated(chip$probes)]
    loose <- match(folded(ids), spellings, incomparables = distinct[duplicated(distinct)])
    found <- is.na(rows) & !is.na(loose)
    if (any(found)) {
      note("loose-match", "chip", "matched without regard to letter case or version: ",
           examples(ids[found]))
    }
    rows[found] <- loose[found]
  }
  as_text(chip$genes[rows], "chip")
}

# Joins the data to the chip and the sets. `make_table` takes the identifiers that the rows should
# match, which it need not look at, and returns a list with a `table`.
prepare_inputs <- function(make_table, sets, options, chip, set_column, member_column) {
  sets <- open_sets(sets)
  chip <- open_chip(chip, sets)
  inputs <- make_table(if (is.null(chip)) genes_of_sets(sets) else chip$probes)
  genes <- inputs$table$ids
  if (!is.null(chip)) {
    genes <- genes_by_chip(genes, chip, !identical(options$match, "exact"))
    inputs$table$genes <- genes
  }
  inputs$sets <- close_sets(sets, genes, set_column, member_column)
  inputs
}
