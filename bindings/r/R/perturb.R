# Each perturbation of a screen against its control cells.

perturb <- function(expression, sets, perturbation, control, batch = NULL, guide = NULL,
                    split = NULL, samples = NULL, layer = NULL, chip = NULL, values = NULL,
                    min_cells = NULL, permutations = 10000, seed = 1, min_size = 15,
                    max_size = 500, weight = 1, alternative = "two-sided", adjust = "pooled",
                    refine = TRUE, strict = FALSE, device = "auto", threads = 0, quiet = FALSE,
                    ...) {
  force(perturbation)
  force(control)
  call <- new_call(environment(), ...)
  analyse("perturb", call, sets, chip, {
    opened <- add_expression(call, expression, "counts")
    if (!is.null(opened$layers) || is_sparse(opened$values)) add_cells(call, opened, NULL)
    add_samples(call, "samples", samples, opened)
  })
}
