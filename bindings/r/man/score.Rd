\name{score}
\alias{score}
\alias{print.permsea_scores}
\title{Score gene sets in each cell or sample}
\description{
  UCell, AUCell or ssGSEA scores, each with a z and a p-value against control sets that are matched
  for expression. Cells are not replicates: to compare conditions, sum the counts of each sample and
  use \code{\link{model}}.
}
\usage{
score(expression, sets, method = NULL, permutations = 1000, seed = 1,
      min_size = 3, max_size = 500, max_rank = NULL, weight = NULL,
      bins = 100, alternative = "greater", layer = NULL, id_column = NULL,
      set_column = NULL, member_column = NULL, chip = NULL, collapse = NULL,
      duplicates = NULL, match = "loose", device = "auto", threads = 0,
      quiet = FALSE, values = NULL, group = NULL, samples = NULL,
      embedding = NULL, \dots)

\method{print}{permsea_scores}(x, \dots)
}
\arguments{
  \item{expression}{Counts or normalised values that are not scaled, with genes in rows and cells in
    columns: a \code{dgCMatrix}, or anything that \code{\link{model}} takes. A sparse matrix is never
    made dense.}
  \item{sets}{As in \code{\link{preranked}}. A gene written as \code{"CD8A-"} counts against its
    set.}
  \item{method}{\code{"ucell"}, \code{"aucell"} or \code{"ssgsea"}.}
  \item{permutations}{How many control sets each set gets; 0 for scores alone.}
  \item{max_rank}{The last rank that counts. By default 1,500 for UCell, and 5 percent of the genes
    for AUCell.}
  \item{weight}{ssGSEA's exponent on the ranks; 0.25 by default.}
  \item{bins}{Genes fall into this many bins of mean expression, and a control's genes come from the
    bins of the set's.}
  \item{layer}{The matrix of an object that has several. By default \code{counts}, or else the
    first.}
  \item{values}{\code{"counts"} or \code{"log"}. Either vouches for values that look scaled, which
    are otherwise refused.}
  \item{seed, min_size, max_size, alternative, id_column, set_column, member_column, chip, collapse,
    duplicates, match, device, threads, quiet}{As in \code{\link{preranked}}.}
  \item{group}{With \code{out}, also summarise the cells by this column of their metadata.}
  \item{samples}{A data frame or file with that column, if \code{expression} lacks it.}
  \item{embedding}{With \code{out}, draw the scores on this reduction, or on two columns of the
    metadata, as in \code{"x,y"}. By default any UMAP, spatial coordinates or t-SNE.}
  \item{x}{A result.}
  \item{\dots}{As in \code{\link{preranked}}. \code{print} ignores them.}
}
\value{
  A list of class \code{permsea_scores}:
  \item{score, z, pval}{Matrices with a row for each cell and a column for each set. The last two
    are \code{NULL} without control sets.}
  \item{sizes}{How many of each set's genes the data has.}
  \item{best}{With \code{group}: a row for each group, with its best set.}
  \item{notices, options}{As in a \code{\link{permsea_result}}.}
}
\examples{
set.seed(1)
counts <- matrix(rpois(2000 * 40, 0.3), 2000,
                 dimnames = list(paste0("gene", 1:2000), paste0("cell", 1:40)))
counts[1:20, 1:2] <- 5
scores <- score(counts, list(marker = rownames(counts)[1:20]))
scores
head(scores$z)
}
