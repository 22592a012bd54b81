\name{preranked}
\alias{preranked}
\title{Test gene sets in a ranked list}
\description{
  Tests whether each set's genes gather at an end of the list, against random sets of its size.
  \code{pval} and \code{padj} assume that genes are independent, so judge by \code{padj_robust}. If
  you have the samples, \code{\link{model}} measures their correlation.
}
\usage{
preranked(ranks, sets, permutations = 10000, seed = 1, min_size = 15,
          max_size = 500, weight = 1, alternative = "two-sided",
          refine = TRUE, precision = 0.5, keep_null = 0, id_column = NULL,
          score_column = NULL, list_column = NULL, all_columns = FALSE,
          set_column = NULL, member_column = NULL, chip = NULL,
          collapse = NULL, duplicates = NULL, match = "loose", strict = FALSE,
          device = "auto", threads = 0, quiet = FALSE, adjust = "pooled",
          scale = NULL, score = NULL, \dots)
}
\arguments{
  \item{ranks}{A score for every measured gene, in any order: a named vector, a matrix with a list
    in each column, a table of results from DESeq2, limma, edgeR or Seurat, the path of a file, or
    a named list of these.
    A gene whose score is \code{NA} is left out.}
  \item{sets}{A named list of vectors of genes, a data frame with a row for each set and gene, or
    the paths of files. Each file is a collection, as is each element of a named list of these,
    such as \code{list(hallmark = "h.all.gmt", mine = my_sets)}.}
  \item{permutations}{The size of the null.}
  \item{seed}{The seed of the random numbers. \code{set.seed} has no effect.}
  \item{min_size, max_size}{The smallest and largest sets to test, counting the genes that the data
    has.}
  \item{weight}{The exponent on the scores; 0 is the unweighted statistic.}
  \item{alternative}{\code{"two-sided"}, \code{"greater"} or \code{"less"}.}
  \item{refine}{Whether to go beyond \code{permutations} where they are too few for a small p-value.}
  \item{precision}{The standard error of a sampled log2 p, at p = 1e-6.}
  \item{keep_null}{The scores of this many permutations are returned.}
  \item{id_column}{If the data is a data frame, the name or position of its column of genes, or
    \code{"row.names"}. By default, the one that best matches the sets.}
  \item{score_column}{Its column of scores. By default, the first of \code{stat}, \code{t},
    \code{scores} and the log fold change that agrees in sign with the last. In place of the fold
    change, the signed z of the p-values is taken if they neither underflow nor tie.}
  \item{list_column}{The column that parts a long table into lists, or \code{"none"}. By default
    \code{cluster}, or a column across which genes repeat.}
  \item{all_columns}{Whether each numeric column of the data frame is a list.}
  \item{set_column, member_column}{If \code{sets} is a data frame, its columns of sets and of genes.
    By default the genes are those that best match the data, and the sets are told by their heading
    and their content.}
  \item{chip}{A map from the data's identifiers to those of the sets: genes named by their probes,
    or a data frame or file with probes in its first column and genes in another.}
  \item{collapse, duplicates}{How to merge the probes of one gene, and rows with one identifier:
    \code{"absmax"}, \code{"max"}, \code{"min"}, \code{"mean"}, \code{"median"}, \code{"sum"} or
    \code{"refuse"}. The default is \code{"absmax"} for ranks, \code{"sum"} for the counts of a
    model, and otherwise \code{"max"}.}
  \item{match}{\code{"loose"} ignores letter case and version suffixes where there is no exact
    match; \code{"exact"} does not.}
  \item{strict}{Whether a list or contrast that cannot be tested is an error, and not a warning.}
  \item{device}{\code{"auto"}, \code{"cpu"}, \code{"gpu"}, \code{"opencl"} or \code{"opencl:I"}.
    It never changes a result.}
  \item{threads}{How many threads to use; 0 for every core that R may use.}
  \item{quiet}{Whether to hide notes and progress. Warnings are always given.}
  \item{adjust}{\code{"pooled"} adjusts p-values over all the sets, and \code{"collection"} within
    each collection.}
  \item{scale}{\code{"t"} if the scores are t or z statistics, else \code{"unknown"}, which makes the
    robust p-values far more cautious. By default the column's name tells, so give it with a vector.}
  \item{score}{\code{"signed-z"}, \code{"signed-p"} or \code{"signed-root"}, to rank a table by its
    p-values or its unsigned statistic, with the sign of the fold change.}
  \item{\dots}{Any other flag of the program, with underscores, such as \code{encoding} or
    \code{joined_names}. With \code{out}, the run is written to that folder, and the same call
    resumes it. With \code{check = TRUE}, nothing is computed, and the result says what would be.
    \code{verbose = TRUE} shows every note.}
}
\value{A \code{\link{permsea_result}}, whose \code{table} has a row for each list and tested set.}
\examples{
set.seed(1)
ranks <- setNames(rnorm(1000) + rep(1:0, c(30, 970)), paste0("gene", 1:1000))
sets <- list(raised = names(ranks)[1:30], other = names(ranks)[31:60])
preranked(ranks, sets, permutations = 1e5)
}
