\name{phenotype}
\alias{phenotype}
\title{Test gene sets between classes of samples}
\description{
  Ranks genes by how they differ between classes, or follow a number, and tests each set against
  shuffled labels, as Broad GSEA does. With fewer than 7 samples a class, use \code{\link{model}}.
}
\usage{
phenotype(expression, classes = NULL, sets, class_column = NULL,
          contrast = NULL, blocks = NULL, metric = NULL, null = "labels",
          permutations = 10000, seed = 1, min_size = 15, max_size = 500,
          weight = 1, alternative = "two-sided", refine = TRUE,
          precision = 0.5, keep_null = 0, layer = NULL, id_column = NULL,
          set_column = NULL, member_column = NULL, chip = NULL,
          collapse = NULL, duplicates = NULL, match = "loose", strict = FALSE,
          device = "auto", threads = 0, quiet = FALSE, adjust = "pooled",
          scale = NULL, \dots)
}
\arguments{
  \item{expression}{Normalised values, with genes in rows and samples in columns: a matrix, dense or
    sparse, a data frame, an \code{EList}, an \code{ExpressionSet}, a
    \code{SummarizedExperiment}, a Seurat object, or the path of a file.}
  \item{classes}{A factor or vector with a value for each sample, or a data frame of samples. It is
    matched to the columns by name if it names them, and otherwise in order. Leave it out if
    \code{expression} describes its samples. A sample whose class is \code{NA} is left out.}
  \item{class_column}{The column of \code{classes} to test. By default the only one, or one headed
    \code{class}, \code{condition}, \code{group} or \code{phenotype}.}
  \item{contrast}{\code{"A:B"} or \code{"A:rest"}, where a positive score means higher in A; there
    may be several. By default a factor's second level is A and its first is B, and \code{TRUE} is
    A. Of two classes that are not a factor, A is that of the first sample. More classes are each
    tested against the rest.}
  \item{blocks}{The column of pairs or batches, within which labels are shuffled.}
  \item{metric}{\code{"signal2noise"} (the default for classes), \code{"ttest"}, \code{"diff"},
    \code{"ratio"}, \code{"log2ratio"}, \code{"pearson"} (the default for numbers) or
    \code{"spearman"}.}
  \item{null}{\code{"labels"}, or \code{"genes"} for random gene sets.}
  \item{layer}{The assay of a \code{SummarizedExperiment}. By default \code{logcounts}, or else the
    first.}
  \item{sets, permutations, seed, min_size, max_size, weight, alternative, refine, precision,
    keep_null, id_column, set_column, member_column, chip, collapse, duplicates, match, strict,
    device, threads, quiet, adjust, scale, \dots}{As in \code{\link{preranked}}.}
}
\value{A \code{\link{permsea_result}}.}
\examples{
set.seed(1)
classes <- factor(rep(c("control", "treated"), each = 10))
values <- matrix(rnorm(500 * 20, 8), 500, dimnames = list(paste0("gene", 1:500), NULL))
values[1:30, classes == "treated"] <- values[1:30, classes == "treated"] + 1
sets <- list(raised = rownames(values)[1:30], other = rownames(values)[31:60])
phenotype(values, classes, sets)
}
