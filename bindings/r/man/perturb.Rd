\name{perturb}
\alias{perturb}
\title{Test gene sets for each perturbation of a screen}
\description{
  Compares the cells of each perturbation with shared control cells, and tests each set against
  lists that are made by drawing those controls. It needs no replicates.
}
\usage{
perturb(expression, sets, perturbation, control, batch = NULL, guide = NULL,
        split = NULL, samples = NULL, layer = NULL, chip = NULL, values = NULL,
        min_cells = NULL, permutations = 10000, seed = 1, min_size = 15,
        max_size = 500, weight = 1, alternative = "two-sided", adjust = "pooled",
        refine = TRUE, strict = FALSE, device = "auto", threads = 0, quiet = FALSE,
        \dots)
}
\arguments{
  \item{expression}{The cells' counts or log values, in any form that \code{\link{score}} takes.}
  \item{perturbation}{The column that says what was done to each cell.}
  \item{control}{Its value, or values, for the control cells.}
  \item{batch}{A column. Each cell is compared with the controls of its own batch.}
  \item{guide}{A column. Each control guide is tested too, as a check of the screen.}
  \item{split}{A column, each of whose values is tested apart.}
  \item{samples}{A data frame of the cells, if \code{expression} does not describe them.}
  \item{min_cells}{A perturbation with fewer cells is skipped. By default 10.}
  \item{layer, values}{As in \code{\link{model}}.}
  \item{sets, chip, permutations, seed, min_size, max_size, weight, alternative, adjust, refine,
    strict, device, threads, quiet, \dots}{As in \code{\link{preranked}}.}
}
\value{A \code{\link{permsea_result}}, whose table also has \code{padj_screen}.}
\examples{
set.seed(1)
cells <- data.frame(target = rep(c("none", "A", "B"), c(200, 40, 40)))
means <- 2^outer(rep(1:0, c(30, 470)), cells$target == "A")
counts <- matrix(rpois(length(means), means), 500, dimnames = list(paste0("gene", 1:500), NULL))
sets <- list(raised = rownames(counts)[1:30], other = rownames(counts)[31:60])
perturb(counts, sets, "target", "none", samples = cells)
}
