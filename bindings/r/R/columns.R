# Which column of a data frame holds the genes.

# Also from a tibble, a data.table, or Bioconductor's DataFrame.
plain_frame <- function(frame) {
  if (isS4(frame)) frame <- as.data.frame(frame, optional = TRUE)
  structure(as.list(frame), class = "data.frame", row.names = .row_names_info(frame, 0L))
}

is_a <- function(value, class) isS4(value) && methods::is(value, class)

is_frame <- function(value) is.data.frame(value) || is_a(value, "DataFrame")

is_text_column <- function(column) (is.character(column) || is.factor(column)) && !is.array(column)

is_number_column <- function(column) is.numeric(column) && !is.array(column)

is_whole_column <- function(column) {
  is_number_column(column) && all(column == trunc(column), na.rm = TRUE)
}

# One stray word in a file makes a whole column text, and another must not be used in its place.
refuse_numbers_as_text <- function(columns, subject) {
  for (name in names(Filter(is_text_column, columns))) {
    cells <- stats::na.omit(as.character(columns[[name]]))
    is_word <- is.na(suppressWarnings(as.numeric(chartr(",", ".", cells))))
    if (isTRUE(mean(is_word) < 0.5)) {
      refuse(sprintf("%s: the column %s holds numbers as text, such as \"%s\"", subject, name,
                     c(cells[is_word], cells)[1]), "Convert it with as.numeric(), or remove it.")
    }
  }
}

is_gene_heading <- function(headings) {
  grepl("gene|symbol|entrez|ensembl|probe|^id$", plain_heading(headings)) &
    !grepl("alias|synonym|length", plain_heading(headings))
}

# The position of the column that the argument `option` gives by heading or position.
named_column <- function(frame, given, option, subject) {
  if (!is_one(given, is.character) && !is_one(given, is.numeric)) {
    refuse_option(option, given, "Give the name or the position of a column.")
  }
  position <- match(given, if (is.numeric(given)) seq_along(frame) else names(frame))
  if (is.na(position)) {
    refuse(sprintf("%s: there is no column %s, which `%s` names", subject, given, option),
           sprintf("Choose from: %s.", examples(names(frame), 30)))
  }
  position
}

# The position of the one of `candidates`, a named list, that holds most of the `known` genes.
best_matching <- function(candidates, known, option, subject) {
  if (length(candidates) == 1) return(1)
  left <- seq_along(candidates)
  for (spelled in list(folded, identity)) {
    wanted <- spelled(unique(known))
    counts <- vapply(candidates[left], function(ids) sum(spelled(unique(ids)) %in% wanted), 0)
    close <- counts >= 0.8 * max(counts)
    left <- left[close]
    counts <- counts[close]
  }
  headed <- is_gene_heading(names(candidates)[left])
  if (any(headed)) counts[!headed] <- -1
  left <- left[counts == max(counts)]
  matches <- lapply(candidates[left], function(ids) match(ids, known))
  if (length(unique(matches)) > 1) {
    refuse(sprintf("%s: cannot tell which column holds the genes: %s", subject,
                   examples(names(candidates)[left])), sprintf("Name it with `%s`.", option))
  }
  left[1]
}

# Row names that were left over from taking some rows of a frame would match Entrez ids by chance.
has_named_rows <- function(frame) {
  names <- attr(frame, "row.names")
  is.character(names) || length(names) > 0 && max(names) > 10 * length(names)
}

# Returns the `ids` of the rows, and the other columns as `rest`.
take_ids <- function(frame, id_column, known, subject) {
  taken <- function(position) {
    ids <- as_text(if (position == 0) row.names(frame) else frame[[position]], subject)
    list(ids = ids, rest = if (position == 0) as.list(frame) else as.list(frame)[-position])
  }
  if (identical(id_column, "row.names")) return(taken(0))
  if (!is.null(id_column)) return(taken(named_column(frame, id_column, "id_column", subject)))

  whole <- vapply(frame, is_whole_column, NA)
  positions <- which(vapply(frame, is_text_column, NA) | whole & is_gene_heading(names(frame)))
  if (is.character(attr(frame, "row.names"))) positions <- c("the row names" = 0, positions)
  if (length(positions) == 0 && length(frame) == 2 && whole[1] && !whole[2]) {
    positions <- which(whole)
  }
  if (length(positions) == 0 && has_named_rows(frame)) positions <- c("the row names" = 0)
  if (length(positions) == 0) {
    refuse(paste0(subject, ": no column holds genes, and the rows have only numbers"),
           "Name the column with `id_column`, which may be \"row.names\".")
  }
  candidates <- lapply(positions, function(position) taken(position)$ids)
  best <- best_matching(candidates, known, "id_column", subject)
  if (length(positions) > 1) note("id-column", subject, "genes from ", names(positions)[best])
  taken(positions[[best]])
}
