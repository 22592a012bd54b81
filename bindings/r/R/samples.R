# What is known of the samples, put in the order of the matrix's columns.

# All that could name the rows of `sheet`.
naming_columns <- function(sheet, subject) {
  row_names <- attr(sheet, "row.names")
  lapply(c(if (is.character(row_names)) list("the row names" = row_names),
           Filter(is_text_column, as.list(sheet))), as_text, subject)
}

# For each of `columns`, its row of the sheet or NA. NULL if the sheet names none of them.
rows_by_name <- function(naming, columns, subject) {
  # read.csv() and data.frame() rename columns, but not the cells that name them.
  for (spelled in list(identity, function(names) tolower(make.names(names)))) {
    rows <- lapply(naming, function(names) match(spelled(columns), spelled(names)))
    counts <- vapply(rows, function(found) length(unique(stats::na.omit(found))), 0)
    if (max(counts, 0) == length(columns)) break
  }
  if (max(counts, 0) < min(2, length(columns))) return(NULL)
  best <- which.max(counts)
  rows <- rows[[best]]
  names <- naming[[best]]
  if (anyDuplicated(stats::na.omit(rows)) || any(spelled(names)[-rows[!is.na(rows)]] %in%
                                                   spelled(columns))) {
    refuse(sprintf("%s: a sample's name is repeated in %s", subject, names(naming)[best]),
           "Give each sample a name of its own.")
  }
  spare <- names[!seq_along(names) %in% rows]
  if (anyNA(rows) && length(spare) > 0) {
    refuse(sprintf("%s: it has no row for %s, and `expression` has no column for %s", subject,
                   examples(columns[is.na(rows)]), examples(spare)),
           "Spell the samples alike in both, or remove those that are not wanted.")
  }
  if (length(spare) > 0) note("extra-samples", subject, "not in `expression`: ", examples(spare))
  if (anyNA(rows)) {
    warn("unlisted-samples", "expression", "left out, as `", subject, "` has no row for them: ",
         examples(columns[is.na(rows)]))
  }
  list(rows = rows, heading = names(naming)[best])
}

# Returns the matrix's `table` and the `sheet`, with a row for each column. Names decide; without
# any that match, the order does, as elsewhere in R.
join_samples <- function(values, sheet, subject) {
  columns <- as_text(colnames(values), "expression")
  naming <- if (length(columns) > 0) naming_columns(sheet, subject)
  named <- if (length(naming) > 0 && !anyDuplicated(columns)) rows_by_name(naming, columns, subject)
  if (!is.null(named)) {
    kept <- !is.na(named$rows)
    if (!all(kept)) values <- values[, kept, drop = FALSE]
    sheet <- sheet[named$rows[kept], , drop = FALSE]
  } else if (nrow(sheet) != ncol(values)) {
    refuse(sprintf("`%s` describes %d samples, but `expression` has %d columns", subject,
                   nrow(sheet), ncol(values)),
           "Give genes in rows and samples in columns. Describe each column, in order or by name.")
  } else {
    for (names in utils::head(Filter(function(names) !anyDuplicated(names), naming), 1)) {
      warn("sample-order", subject, "its names (", examples(names, 3), ") are not those of the ",
           "columns (", examples(columns, 3), "), so the samples are paired in order")
    }
  }
  list(table = expression_table(values), sheet = sheet, naming = named$heading)
}

sheet_column <- function(values, name, subject) {
  name <- as_text(name, subject)
  if (is.logical(values)) values <- factor(values, c(FALSE, TRUE))
  if (is.numeric(values)) return(list(name = name, values = as.double(values)))
  list(name = name, values = as_text(values, subject),
       levels = setdiff(as_text(levels(values), subject), ""))
}

# What src/from_r.hpp reads. Columns that are lists or matrices can mean nothing to a design.
sheet_columns <- function(sheet, subject) {
  columns <- Filter(function(column) is.atomic(column) && length(dim(column)) < 2, as.list(sheet))
  unname(Map(sheet_column, columns, names(columns), subject))
}

# A frame of one column. Names that can be those of samples become its row names.
sheet_of_vector <- function(values, name) {
  sheet <- list2DF(stats::setNames(list(unname(values)), name))
  names <- names(values)
  if (!is.null(names) && !anyNA(names) && !anyDuplicated(names)) row.names(sheet) <- names
  sheet
}

# `classes` is a vector, a data frame, or NULL for the samples that `opened` holds.
phenotype_inputs <- function(opened, classes, options) {
  if (is.null(classes)) classes <- opened$samples
  if (is.atomic(classes) && length(classes) > 1 && length(dim(classes)) < 2) {
    classes <- sheet_of_vector(classes, "class")
  }
  if (!is_frame(classes)) {
    refuse(paste("`classes` is", if (length(classes) == 1) "one value" else described(classes)),
           "Give a factor or vector with a value for each sample, or a data frame of samples.")
  }
  joined <- join_samples(opened$values, plain_frame(classes), "classes")
  sheet <- joined$sheet
  for (option in intersect(c("class_column", "blocks"), names(options))) {
    named_column(sheet, options[[option]], option, "classes")
  }
  sheet <- sheet[!names(sheet) %in% setdiff(joined$naming, options[c("class_column", "blocks")])]
  # R tests the second level against the first, and the library the first against the second.
  samples <- lapply(sheet_columns(sheet, "classes"), function(column) {
    if (sum(column$levels %in% column$values) == 2) column$levels <- rev(column$levels)
    column
  })
  list(table = joined$table, samples = samples)
}

sheet_of_design <- function(design) {
  if (!is.numeric(design) || is.null(colnames(design))) {
    refuse("design: a matrix needs numbers, and a name for each column",
           "Make it with model.matrix().")
  }
  # model.matrix() numbers the rows where the samples had no names.
  if (all(grepl("^[0-9]+$", rownames(design)))) rownames(design) <- NULL
  as.data.frame(design)
}

# As in R's own models, a variable that is not a column may stand where the formula was written.
add_variables <- function(sheet, design, count) {
  for (name in setdiff(all.vars(design), names(sheet))) {
    values <- get0(name, environment(design))
    if (is.atomic(values) && length(values) == count) sheet[[name]] <- values
  }
  sheet
}

# Also returns the `design` as text, unless it is a matrix.
model_inputs <- function(opened, samples, design) {
  if (is.null(design)) design <- opened$design
  if (is.matrix(design)) {
    if (!is.null(samples)) warn("no-effect", "", "`samples` has no effect, as `design` is a matrix")
    joined <- join_samples(opened$values, sheet_of_design(design), "design")
    return(list(table = joined$table, samples = sheet_columns(joined$sheet, "design")))
  }
  is_formula <- inherits(design, "formula")
  if (!is_formula && !(is_one(design, is.character) && nzchar(design))) {
    refuse(paste("`design` is", described(design)),
           "Give a formula such as ~ donor + condition, with what is tested last, or a matrix.")
  }
  if (is.null(samples)) {
    count <- ncol(opened$values)
    samples <- if (is.null(opened$samples)) list2DF(nrow = count) else plain_frame(opened$samples)
    if (is_formula) samples <- add_variables(samples, design, count)
  }
  if (!is_frame(samples) || length(samples) == 0) {
    refuse("`samples` is not a data frame that describes the samples",
           "Give one with a row for each sample. Check too that `sets` is given, which comes last.")
  }
  joined <- join_samples(opened$values, plain_frame(samples), "samples")
  list(table = joined$table, samples = sheet_columns(joined$sheet, "samples"),
       design = if (is_formula) deparse1(design) else design)
}
