# Expression, and what is known of its samples: from matrices, data frames and containers.

# `layers` are those to prefer, the best first.
chosen_layer <- function(call, names, layers) {
  layer <- call$options$layer
  if (is.null(layer)) {
    layer <- c(intersect(layers, names), names)[1]
    if (length(names) > 1) note("layer", "expression", "values from ", layer)
  } else if (!isTRUE(layer %in% names)) {
    refuse(sprintf("expression: it has no %s, which `layer` names", layer[1]),
           sprintf("Choose from: %s.", examples(names, 30)))
  }
  call$options$layer <- layer
  layer
}

open_experiment <- function(call, experiment, layers) {
  names <- SummarizedExperiment::assayNames(experiment)
  layer <- if (length(names) == 0) 1 else chosen_layer(call, names, layers)
  list(values = SummarizedExperiment::assay(experiment, layer), layers = names,
       samples = SummarizedExperiment::colData(experiment),
       embeddings = if (is_a(experiment, "SingleCellExperiment")) {
         as.list(SingleCellExperiment::reducedDims(experiment))
       },
       design = if (is_a(experiment, "DESeqDataSet")) experiment@design)
}

# Of its default assay. Version 5 has layers where version 4 has slots.
open_seurat <- function(call, object, layers) {
  assay <- object[[SeuratObject::DefaultAssay(object)]]
  of_package <- function(name) getExportedValue("SeuratObject", name)
  if (is_a(assay, "Assay")) {
    names <- Filter(function(name) length(methods::slot(assay, name)) > 0, c("counts", "data"))
    values <- methods::slot(assay, chosen_layer(call, names, layers))
  } else {
    names <- of_package("Layers")(assay)
    values <- of_package("LayerData")(assay, layer = chosen_layer(call, names, layers))
  }
  if (ncol(values) != ncol(object)) {
    refuse("expression: its cells are split over several layers", "Join them with JoinLayers().")
  }
  list(values = values, layers = names, samples = object[[]][colnames(values), , drop = FALSE],
       embeddings = lapply(object@reductions, SeuratObject::Embeddings))
}

open_limma_list <- function(data) {
  if (!is.null(data[["weights"]]) || !is.null(data[["offset"]])) {
    refuse("`expression` has weights or offsets for each value, which permsea cannot use",
           "Pass the raw counts. They are normalised, and their variances follow a trend.")
  }
  if (inherits(data, "EList")) return(list(values = data$E, samples = data$targets, kind = "log"))
  if (any(data$samples$norm.factors != 1)) {
    note("unused-weights", "expression",
         "its library sizes and normalisation factors are not used, only its counts")
  }
  list(values = data$counts, samples = data$samples, kind = "counts")
}

# One stray word makes a whole column text. Whether that is a sample is for the library to judge.
has_numbers_as_text <- function(frame) {
  is_mostly_numbers <- function(cells) {
    cells <- chartr(",", ".", utils::head(stats::na.omit(as.character(cells)), 100))
    isTRUE(mean(is.na(suppressWarnings(as.numeric(cells)))) < 0.5)
  }
  any(vapply(Filter(is_text_column, frame), is_mostly_numbers, NA))
}

table_of_frame <- function(frame, id_column) {
  refuse_if_empty(frame, "expression")
  is_id <- seq_along(frame) %in% id_column | names(frame) %in% id_column
  is_number <- vapply(frame, is_number_column, NA) & !is_id
  if (!any(is_number)) {
    refuse("expression: no column holds numbers", "Give a column of numbers for each sample.")
  }
  rows <- list("the row names" = row.names(frame))
  if (any(is_id)) {
    rows <- frame[is_id]
  } else if (is.null(id_column)) {
    rows <- c(if (has_named_rows(frame)) rows, frame[!is_number])
  } else if (!identical(id_column, "row.names")) {
    refuse_option("id_column", id_column, sprintf("Choose from: %s.", examples(names(frame), 30)))
  }
  if (length(rows) == 0) rows <- list(row.names(frame))
  c(held_table(frame[is_number], rows, names(frame)[is_number], "expression"),
    has_named_columns = TRUE)
}

# Returns what the object holds besides: its `samples`, its `design`, and the `kind` of its values.
add_expression <- function(call, expression, layers) {
  if (is.character(expression) && is.null(dim(expression))) {
    for (path in expression) add_path(call, "expression", path)
    return(list())
  }
  expression <- plain_frame(expression)
  if (is.data.frame(expression) && has_numbers_as_text(expression)) {
    add_frame(call, "expression", "expression", expression, "id_column")
    return(list())
  }
  opened <- if (is_a(expression, "SummarizedExperiment")) {
    open_experiment(call, expression, layers)
  } else if (is_a(expression, "Seurat")) {
    open_seurat(call, expression, layers)
  } else if (inherits(expression, c("DGEList", "EList"))) {
    open_limma_list(expression)
  } else if (is_a(expression, "ExpressionSet")) {
    list(values = Biobase::exprs(expression), samples = Biobase::pData(expression))
  } else if (length(dim(expression)) == 2) {
    list(values = expression)
  } else {
    refuse(paste("`expression` is", described(expression)),
           "Give a matrix or data frame of genes by samples, a container of one, or a file's path.")
  }
  if (is.null(opened$layers) && !is.null(call$options$layer)) {
    warn("no-effect", "", "`layer` has no effect, as `expression` has only one matrix")
  }
  call$inputs$expression <- if (is_frame(expression)) {
    table_of_frame(expression, call$options$id_column)
  } else {
    table_of_matrix(opened$values, "expression")
  }
  opened$samples <- plain_frame(opened$samples)
  opened
}

# Has the library take the matrix's columns for cells, which `columns` describe in their order.
add_cells <- function(call, opened, columns) {
  advice <- if (length(opened$layers) > 1) {
    sprintf("Choose a matrix with `layer`, from: %s.", examples(opened$layers, 30))
  }
  is_usable <- function(places) {
    is.matrix(places) && is.numeric(places) && ncol(places) >= 2 &&
      nrow(places) == ncol(opened$values)
  }
  call$inputs$cells <- list(name = c(call$options$layer, "its matrix")[1], advice = advice,
                            columns = held_frame(as.list(columns), "expression"),
                            embeddings = Filter(is_usable, opened$embeddings))
}

# By its row names or a column, if one has just these `names`.
in_order_of <- function(names, sheet) {
  own <- Find(function(cells) setequal(cells, names), c(list(rownames(sheet)), as.list(sheet)))
  if (is.null(own) || anyDuplicated(names)) sheet else sheet[match(names, own), , drop = FALSE]
}

# A sheet is matched by name if it names the samples, and is otherwise taken in their order.
add_samples <- function(call, role, sheet, opened) {
  table <- call$inputs$expression
  is_of_cells <- is.null(opened$samples) && identical(nrow(sheet), length(table$columns))
  if (!is.null(table) && !is.null(call$options$pseudobulk) &&
        (is_of_cells || !is.null(opened$samples) || is.null(sheet))) {
    if (is_of_cells) sheet <- in_order_of(table$columns, sheet)
    add_cells(call, opened, if (is_of_cells) sheet else opened$samples)
    state_classes(call, role, call$inputs$cells$columns)
    if (is_of_cells) return()
  } else if (is.null(sheet)) {
    sheet <- opened$samples
    table$has_named_columns <- FALSE
  }
  if (is.null(sheet)) return()
  if (is_path(sheet)) return(add_path(call, role, sheet))
  sheet <- plain_frame(sheet)
  if (!is.data.frame(sheet) || length(sheet) == 0) {
    refuse(sprintf("`%s` does not describe the samples", role),
           "Give a row or a value for each. Check too that `sets` is given, which comes last.")
  }
  add_sheet(call, role, sheet, table)
}

state_classes <- function(call, role, columns) {
  orders <- lapply(Filter(function(one) !is.null(one$labels), columns), function(one) {
    levels <- one$labels[(seq_along(one$labels) - 1L) %in% one$values]
    # R tests the second level against the first, and `phenotype` the first against the second.
    if (role == "classes" && length(levels) == 2) rev(levels) else levels
  })
  call$inputs$classes[names(orders)] <- orders
  call$inputs$orders_contrasts <- role == "classes"
}

# Numbers name samples only if they are what the matrix calls its own.
could_name_samples <- function(column, samples) {
  if (is_text_column(column)) return(2 * length(unique(column)) > length(column))
  is_whole_column(column) && !anyDuplicated(column) &&
    all(make.names(as_text(column, "samples")) %in% make.names(samples))
}

# `table` is NULL if the library reads the matrix as a file.
add_sheet <- function(call, role, sheet, table) {
  columns <- held_frame(as.list(sheet), role)
  state_classes(call, role, columns)
  rows <- attr(sheet, "row.names")
  if (is.integer(rows) && .row_names_info(sheet) > 0 && could_name_samples(rows, table$columns)) {
    row.names(sheet) <- rows <- as.character(rows)
  }
  has_names <- is.character(rows) || !is.null(call$options$sample_id_column) ||
    length(sheet) > 1 && any(vapply(sheet, could_name_samples, NA, table$columns))
  is_named <- has_names &&
    (is.null(table) || table$has_named_columns && !anyDuplicated(table$columns))
  if (is_named) add_frame(call, role, role, sheet, "sample_id_column")
  is_summed <- !is.null(call$inputs$cells) && !is.null(call$options$pseudobulk)
  if (!is_summed && !(is_named && is.null(table))) {
    call$inputs[c("sheet", "sheet_origin")] <- list(columns, role)
  }
}

# A frame of one column. Names that can be those of samples become its row names.
sheet_of_vector <- function(values, name) {
  if (!is.atomic(values) || length(values) < 2 || length(dim(values)) > 1) return(values)
  sheet <- list2DF(stats::setNames(list(unname(values)), name))
  names <- names(values)
  if (!is.null(names) && !anyNA(names) && !anyDuplicated(names)) row.names(sheet) <- names
  sheet
}

add_design_matrix <- function(call, design) {
  if (!is.numeric(design) || is.null(colnames(design))) {
    refuse("design: a matrix needs numbers, and a name for each column",
           "Make it with model.matrix().")
  }
  table <- call$inputs$expression
  samples <- table$columns
  # model.matrix() numbers the rows where the samples had no names.
  is_numbered <- all(grepl("^[0-9]+$", rownames(design)))
  is_named <- !is_numbered && isTRUE(table$has_named_columns)
  if (nrow(design) == length(samples) &&
        !(is_named && any(make.names(rownames(design)) %in% make.names(samples)))) {
    if (is_named) {
      warn("sample-order", "design", "it does not have the names of the matrix's columns, so the ",
           "samples are paired in order")
    }
    rownames(design) <- call$inputs$expression$columns <- make.unique(samples)
  }
  add_frame(call, "design-matrix", "design", as.data.frame(design))
}
