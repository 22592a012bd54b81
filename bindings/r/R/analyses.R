# The analyses that test each set once for each contrast.

analyse <- function(kind, inputs, options, quiet) {
  answer <- call_library(kind, options, quiet, table = inputs$table, sets = inputs$sets,
                         samples = as.list(inputs$samples))
  new_result(kind, answer, options)
}

preranked <- function(ranks, sets, permutations = 10000, seed = 1, min_size = 15, max_size = 500,
                      weight = 1, alternative = "two-sided", refine = TRUE, precision = 0.5,
                      keep_null = 0, id_column = NULL, score_column = NULL, list_column = NULL,
                      all_columns = FALSE, set_column = NULL, member_column = NULL, chip = NULL,
                      collapse = NULL, duplicates = NULL, match = "loose", strict = FALSE,
                      device = "auto", threads = 0, quiet = FALSE, adjust = "pooled",
                      scale = NULL) {
  with_notices(quiet, {
    options <- checked_options(environment())
    make_table <- function(known) {
      list(table = rank_table(ranks, known, id_column, score_column, list_column, all_columns))
    }
    inputs <- prepare_inputs(make_table, sets, options, chip, set_column, member_column)
    analyse("preranked", inputs, options, quiet)
  })
}

phenotype <- function(expression, classes = NULL, sets, class_column = NULL, contrast = NULL,
                      blocks = NULL, metric = NULL, null = "labels", permutations = 10000,
                      seed = 1, min_size = 15, max_size = 500, weight = 1,
                      alternative = "two-sided", refine = TRUE, precision = 0.5, keep_null = 0,
                      layer = NULL, id_column = NULL, set_column = NULL, member_column = NULL,
                      chip = NULL, collapse = NULL, duplicates = NULL, match = "loose",
                      strict = FALSE, device = "auto", threads = 0, quiet = FALSE,
                      adjust = "pooled", scale = NULL) {
  if (missing(sets)) {
    sets <- classes
    classes <- NULL
  }
  if (is_one(classes, is.character) && is.null(class_column) && isS4(expression)) {
    class_column <- classes
    classes <- NULL
  }
  with_notices(quiet, {
    options <- checked_options(environment())
    make_table <- function(known) {
      opened <- open_expression(expression, known, id_column, layer, "logcounts")
      phenotype_inputs(opened, classes, options)
    }
    inputs <- prepare_inputs(make_table, sets, options, chip, set_column, member_column)
    analyse("phenotype", inputs, options, quiet)
  })
}

is_design <- function(value) inherits(value, "formula") || is.matrix(value)

model <- function(expression, samples = NULL, design = NULL, sets, contrast = NULL, values = NULL,
                  split = NULL, permutations = 10000, seed = 1, min_size = 15, max_size = 500,
                  weight = 1, alternative = "two-sided", keep_null = 0, layer = NULL,
                  id_column = NULL, set_column = NULL, member_column = NULL, chip = NULL,
                  collapse = NULL, duplicates = NULL, match = "loose", strict = FALSE,
                  device = "auto", threads = 0, quiet = FALSE, adjust = "pooled", refine = TRUE) {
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
  if (is.numeric(contrast) && is.matrix(design)) {
    contrast <- combinations(contrast, colnames(design))
  }
  with_notices(quiet, {
    options <- checked_options(environment())
    make_table <- function(known) {
      opened <- open_expression(expression, known, id_column, layer, "counts")
      c(model_inputs(opened, samples, design), kind = opened$kind)
    }
    inputs <- prepare_inputs(make_table, sets, options, chip, set_column, member_column)
    options$design <- if (!is.null(inputs$design)) as_text(inputs$design, "design")
    if (is.null(values)) options$values <- inputs$kind
    options$contrast <- joined_contrast(options$contrast, inputs$samples)
    analyse("model", inputs, options, quiet)
  })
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
  apply(unname(weights), 2, function(weight) {
    times <- ifelse(abs(weight) == 1, "", sprintf("%.15g * ", abs(weight)))
    terms <- paste0(ifelse(weight < 0, "- ", "+ "), times, names)[weight != 0]
    sub("^[+] ", "", paste(terms[order(weight[weight != 0] < 0)], collapse = " "))
  })
}

# DESeq2 writes a contrast as c("column", "A", "B").
joined_contrast <- function(contrast, samples) {
  for (column in if (length(contrast) == 3) samples) {
    if (column$name == contrast[1] && all(contrast[2:3] %in% column$values)) {
      return(paste(contrast, collapse = ":"))
    }
  }
  contrast
}
