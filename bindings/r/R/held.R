# R's vectors, matrices and data frames, as src/from_r.hpp reads them.

is_a <- function(value, class) isS4(value) && methods::is(value, class)

is_frame <- function(value) is.data.frame(value) || is_a(value, "DataFrame")

is_sparse <- function(value) is_a(value, "sparseMatrix")

is_path <- function(value) is_one(value, is.character) && is.null(names(value))

is_text_column <- function(column) (is.character(column) || is.factor(column)) && !is.array(column)

is_number_column <- function(column) is.numeric(column) && !is.array(column)

is_whole_column <- function(column) {
  is_number_column(column) && all(column == trunc(column), na.rm = TRUE)
}

# Identifiers of any type, in UTF-8. NA becomes "".
as_text <- function(values, subject) {
  text <- as.character(values)
  if (is.double(values) && !is.object(values)) {
    # as.character() would write the Entrez id 100000 as 1e+05.
    whole <- is.finite(values) & values == trunc(values)
    text[whole] <- sprintf("%.0f", values[whole])
  }
  text[is.na(text)] <- ""
  foreign <- which(grepl("[^\001-\177]", text, perl = TRUE, useBytes = TRUE))
  known <- foreign[Encoding(text[foreign]) == "latin1" | l10n_info()[["Latin-1"]]]
  text[known] <- enc2utf8(text[known])
  if (!all(validUTF8(text[foreign]))) {
    refuse(paste0(subject, ": some names are not in the encoding that R takes them for"),
           "Give the file's path instead, or read it with `fileEncoding`, such as \"latin1\".")
  }
  replace(text, foreign, `Encoding<-`(text[foreign], "UTF-8"))
}

# From a tibble, a data.table, Bioconductor's DataFrame, or edgeR's results. Columns that are lists
# or matrices are dropped. Anything else is left alone.
plain_frame <- function(value) {
  if (inherits(value, c("TopTags", "DGELRT", "DGEExact"))) {
    value <- if (is.null(value$genes)) value$table else cbind(value$genes, value$table)
  }
  if (!is_frame(value)) return(value)
  if (isS4(value)) value <- as.data.frame(value, optional = TRUE)
  columns <- Filter(function(column) is.atomic(column) && length(dim(column)) < 2, as.list(value))
  structure(columns, class = "data.frame", row.names = .row_names_info(value, 0L))
}

# Row numbers that were left over from taking some rows of a frame would match Entrez ids by chance.
has_named_rows <- function(frame) {
  names <- attr(frame, "row.names")
  is.character(names) || all(vapply(frame, is_number_column, NA)) && max(names) > 10 * length(names)
}

held_frame <- function(columns, subject) {
  names(columns) <- as_text(names(columns), subject)
  lapply(columns, function(cells) {
    if (is.numeric(cells)) return(list(values = as.double(cells)))
    if (is.logical(cells)) cells <- factor(cells, c(FALSE, TRUE))
    if (!is.factor(cells)) return(list(labels = as_text(cells, subject)))
    list(values = replace(as.integer(cells) - 1L, is.na(cells), -1L),
         labels = as_text(levels(cells), subject))
  })
}

# `values` is a list of columns, or a matrix. One of doubles, or a dgCMatrix, is not copied.
# `rows` is a list of all that could name its rows.
held_table <- function(values, rows, columns, origin) {
  table <- list(origin = origin, rows = lapply(rows, as_text, origin),
                columns = as_text(columns, origin))
  if (is_sparse(values)) {
    for (class in c("CsparseMatrix", "generalMatrix", "dMatrix")) {
      values <- methods::as(values, class)
    }
    return(c(table, list(values = values@x, offsets = values@p, indices = values@i)))
  }
  # An integer NA is a number to the library.
  readable <- function(panel) if (is.integer(panel) && anyNA(panel)) panel + 0 else panel
  c(table, list(panels = lapply(if (is.list(values)) values else list(values), readable)))
}

table_of_matrix <- function(values, origin) {
  if (is_a(values, "SparseArray") || is_a(values, "DelayedArray")) {
    values <- methods::as(values, "dgCMatrix")
  }
  if (!is_sparse(values) && !is.matrix(values)) values <- as.matrix(values)
  if (!is_sparse(values) && !is.numeric(values)) {
    refuse(sprintf("%s: the matrix holds %s values", origin, typeof(values)),
           "Give a matrix of numbers, with the genes as its row names.")
  }
  refuse_if_empty(values, origin)
  if (is.null(rownames(values))) {
    refuse(paste0(origin, ": the rows have no names"), "Set rownames() to the genes.")
  }
  columns <- if (is.null(colnames(values))) seq_len(ncol(values)) else colnames(values)
  c(held_table(values, list("the row names" = rownames(values)), columns, origin),
    has_named_columns = !is.null(colnames(values)))
}

refuse_if_empty <- function(values, origin) {
  if (any(dim(values) == 0)) {
    refuse(paste0(origin, ": it has no rows or no columns"), "Check how it was filtered.")
  }
}

flat_sets <- function(sets, subject) {
  names <- as_text(names(sets), subject)
  if (length(names) < length(sets) || !all(nzchar(names))) {
    refuse(sprintf("%s: set %d has no name", subject, c(which(!nzchar(names)), 1)[1]),
           "Give every set a name.")
  }
  sets <- as.list(sets)
  for (i in which(!vapply(sets, is.character, NA))) {
    set <- sets[[i]]
    if (length(set) > 0 && !is.factor(set) && !is_whole_column(set)) {
      refuse(sprintf("%s: %s is %s, and not a vector of genes", subject, names[i], described(set)),
             "Give each set as a character vector of identifiers.")
    }
    sets[[i]] <- as_text(set, subject)
  }
  list(names = names, sizes = lengths(sets, use.names = FALSE),
       members = as_text(unlist(sets, use.names = FALSE), subject))
}
