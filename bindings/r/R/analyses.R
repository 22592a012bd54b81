# The analyses that test each set once for each contrast.

preranked <- function(ranks, sets, permutations = 10000, seed = 1, min_size = 15, max_size = 500,
                      weight = 1, alternative = "two-sided", refine = TRUE, precision = 0.5,
                      keep_null = 0, id_column = NULL, score_column = NULL, list_column = NULL,
                      all_columns = FALSE, set_column = NULL, member_column = NULL, chip = NULL,
                      collapse = NULL, duplicates = NULL, match = "loose", strict = FALSE,
                      device = "auto", threads = 0, quiet = FALSE, adjust = "pooled",
                      scale = NULL, score = NULL, ...) {
  call <- new_call(environment(), ...)
  analyse("preranked", call, sets, chip, add_ranks(call, ranks))
}

phenotype <- function(expression, classes = NULL, sets, class_column = NULL, contrast = NULL,
                      blocks = NULL, metric = NULL, null = "labels", permutations = 10000,
                      seed = 1, min_size = 15, max_size = 500, weight = 1,
                      alternative = "two-sided", refine = TRUE, precision = 0.5, keep_null = 0,
                      layer = NULL, id_column = NULL, set_column = NULL, member_column = NULL,
                      chip = NULL, collapse = NULL, duplicates = NULL, match = "loose",
                      strict = FALSE, device = "auto", threads = 0, quiet = FALSE,
                      adjust = "pooled", scale = NULL, ...) {
  if (missing(sets)) {
    sets <- classes
    classes <- NULL
  }
  if (is_path(classes) && is.null(class_column) && isS4(expression)) {
    class_column <- classes
    classes <- NULL
  }
  call <- new_call(environment(), ...)
  analyse("phenotype", call, sets, chip, {
    opened <- add_expression(call, expression, c("logcounts", "data"))
    add_samples(call, "classes", sheet_of_vector(classes, "class"), opened)
  })
}

is_design <- function(value) inherits(value, "formula") || is.matrix(value)

model <- function(expression, samples = NULL, design = NULL, sets, contrast = NULL, values = NULL,
                  split = NULL, permutations = 10000, seed = 1, min_size = 15, max_size = 500,
                  weight = 1, alternative = "two-sided", keep_null = 0, layer = NULL,
                  id_column = NULL, set_column = NULL, member_column = NULL, chip = NULL,
                  collapse = NULL, duplicates = NULL, match = "loose", strict = FALSE,
                  device = "auto", threads = 0, quiet = FALSE, adjust = "pooled", refine = TRUE,
                  ...) {
  # The sets come last, also where the samples or the design are left out.
  if (missing(sets) && !is.null(design) && !is_design(design) && !is_formula_text(design)) {
    sets <- design
    design <- NULL
  } else if (missing(sets)) {
    sets <- samples
    samples <- NULL
  }
  if (is.null(design) && (is_design(samples) || is_formula_text(samples))) {
    design <- samples
    samples <- NULL
  }
  call <- new_call(environment(), ...)
  analyse("model", call, sets, chip, {
    opened <- add_expression(call, expression, "counts")
    if (is.null(values)) call$options$values <- opened$kind
    add_design(call, if (is.null(design)) opened$design else design, samples, opened)
  })
}

add_design <- function(call, design, samples, opened) {
  contrast <- call$options$contrast
  if (is.matrix(design)) {
    if (!is.null(samples)) warn("no-effect", "", "`samples` has no effect, as `design` is a matrix")
    if (is.numeric(contrast)) call$options$contrast <- combinations(contrast, colnames(design))
    return(add_design_matrix(call, design))
  }
  is_formula <- inherits(design, "formula")
  if (!is_formula && !is_path(design) && is.null(call$options$design_matrix)) {
    refuse(paste("`design` is", described(design)),
           "Give a formula such as ~ donor + condition, with what is tested last, or a matrix.")
  }
  if (is.null(samples) && is_formula) opened$samples <- with_variables(opened, design)
  call$options$design <- if (is_formula) deparse1(design) else design
  add_samples(call, "samples", samples, opened)
  # DESeq2 writes a contrast as c("column", "A", "B").
  words <- unlist(strsplit(c(call$options[["design"]], ""), "[^[:alnum:]._]+"))
  if (length(contrast) == 3 && !any(contrast[2:3] %in% words | grepl(":", contrast[2:3])) &&
        isTRUE(grepl(contrast[1], call$options[["design"]], fixed = TRUE))) {
    call$options$contrast <- paste(contrast, collapse = ":")
  }
}

# As in R's own models, a variable that is not a column may stand where the formula was written.
with_variables <- function(opened, design) {
  sheet <- opened$samples
  for (name in setdiff(all.vars(design), names(sheet))) {
    values <- get0(name, environment(design))
    if (!is.atomic(values) || !identical(length(values), ncol(opened$values))) next
    if (is.null(sheet)) sheet <- list2DF(nrow = length(values))
    sheet[[name]] <- values
  }
  sheet
}

is_formula_text <- function(value) is_one(value, is.character) && grepl("^\\s*~\\s*[^/ ]", value)

# limma writes a contrast as a weight for each coefficient, and several as the columns of a matrix.
combinations <- function(weights, coefficients) {
  weights <- as.matrix(weights)
  names <- if (is.null(rownames(weights))) coefficients else rownames(weights)
  if (nrow(weights) != length(coefficients) || !all(is.finite(weights))) {
    refuse("`contrast` is not a weight for each column of `design`",
           "Give one for each, as makeContrasts() does, or name a column.")
  }
  # makeContrasts() takes the brackets off "(Intercept)".
  names[names == "Intercept" & coefficients == "(Intercept)"] <- "(Intercept)"
  written <- apply(unname(weights), 2, function(weight) {
    times <- ifelse(abs(weight) == 1, "", sprintf("%.15g * ", abs(weight)))
    terms <- paste0(ifelse(weight < 0, "- ", "+ "), times, names)[weight != 0]
    sub("^[+] ", "", paste(terms[order(weight[weight != 0] < 0)], collapse = " "))
  })
  # A contrast that was given no name has its formula for one.
  is_named <- grepl("^[[:alnum:]._]+$", colnames(weights))
  replace(written, which(is_named), paste(colnames(weights), "=", written)[is_named])
}
