# Expression: a matrix, a data frame, or one of Bioconductor's containers.

# `layers` are the assays to prefer, the best first.
open_experiment <- function(experiment, layer, layers) {
  names <- SummarizedExperiment::assayNames(experiment)
  if (is.null(layer)) {
    layer <- c(intersect(layers, names), names)[1]
    if (length(names) > 1) note("layer", "expression", "values from the assay ", layer)
  } else if (!check_strings(layer, "layer") %in% names) {
    refuse(sprintf("expression: there is no assay %s, which `layer` names", layer),
           sprintf("Choose from: %s.", examples(names, 30)))
  }
  list(values = SummarizedExperiment::assay(experiment, if (length(names) == 0) 1 else layer),
       samples = SummarizedExperiment::colData(experiment),
       design = if (is_a(experiment, "DESeqDataSet")) experiment@design)
}

open_frame <- function(frame, known, id_column) {
  taken <- take_ids(frame, id_column, known, "expression")
  headings <- names(taken$rest)
  annotations <- c("chr", "chrom", "chromosome", "start", "end", "strand", "length", "width",
                   "entrez", "entrezid")
  is_annotation <- plain_heading(headings) %in% annotations
  refuse_numbers_as_text(taken$rest[!is_annotation & !is_gene_heading(headings)], "expression")
  is_sample <- vapply(taken$rest, is_number_column, NA) & !is_annotation
  if (!any(is_sample)) {
    refuse("expression: no column holds numbers", "Give a column of numbers for each sample.")
  }
  if (!all(is_sample)) {
    note("unused-columns", "expression", "not taken for samples: ", examples(headings[!is_sample]))
  }
  list(values = matrix(unlist(taken$rest[is_sample], use.names = FALSE), ncol = sum(is_sample),
                       dimnames = list(taken$ids, headings[is_sample])))
}

open_limma_list <- function(data) {
  if (!is.null(data[["weights"]]) || !is.null(data[["offset"]])) {
    warn("unused-weights", "expression", "its weights or offsets are not used")
  }
  if (inherits(data, "EList")) return(list(values = data$E, samples = data$targets, kind = "log"))
  if (any(data$samples$norm.factors != 1)) {
    note("unused-weights", "expression",
         "its library sizes and normalisation factors are not used, only its counts")
  }
  list(values = data$counts, samples = data$samples, kind = "counts")
}

# Returns the `values` as a matrix with names; and, if the object holds them, its `samples`, its
# `design` and the `kind` of its values.
open_expression <- function(expression, known, id_column, layer, layers) {
  is_experiment <- is_a(expression, "SummarizedExperiment")
  if (!is_experiment && !is.null(layer)) {
    warn("no-effect", "", "`layer` has no effect, as `expression` is not a SummarizedExperiment")
  }
  if (!is_frame(expression)) idle_unless_frame(id_column = id_column, subject = "expression")
  opened <- if (is_experiment) {
    open_experiment(expression, layer, layers)
  } else if (is_frame(expression)) {
    open_frame(plain_frame(expression), known, id_column)
  } else if (inherits(expression, c("DGEList", "EList"))) {
    open_limma_list(expression)
  } else if (is_a(expression, "ExpressionSet")) {
    list(values = Biobase::exprs(expression), samples = Biobase::pData(expression))
  } else if (is.matrix(expression) || is_a(expression, "Matrix") || is_a(expression, "Array")) {
    list(values = expression)
  } else {
    refuse(paste("`expression` is", described(expression)),
           "Give a matrix or data frame of genes by samples, a DGEList or a SummarizedExperiment.")
  }
  if (is_a(opened$values, "SparseArray") || is_a(opened$values, "DelayedArray")) {
    opened$values <- methods::as(opened$values, "dgCMatrix")
  }
  opened$values <- check_matrix(opened$values, "expression")
  opened
}

expression_table <- function(values) {
  columns <- if (is.null(colnames(values))) seq_len(ncol(values)) else colnames(values)
  gene_table(values, rownames(values), columns, "expression")
}
