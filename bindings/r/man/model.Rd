\name{model}
\alias{model}
\title{Test gene sets in a linear model}
\description{
  Fits a design to counts or log values, ranks genes by their moderated t, and tests each set
  against rotations. This allows for pairs, batches and the correlation between genes, and works
  with three samples a group. Counts are filtered and normalised as edgeR does.
}
\usage{
model(expression, samples = NULL, design = NULL, sets, contrast = NULL,
      values = NULL, split = NULL, permutations = 10000, seed = 1,
      min_size = 15, max_size = 500, weight = 1, alternative = "two-sided",
      keep_null = 0, layer = NULL, id_column = NULL, set_column = NULL,
      member_column = NULL, chip = NULL, collapse = NULL, duplicates = NULL,
      match = "loose", strict = FALSE, device = "auto", threads = 0,
      quiet = FALSE, adjust = "pooled", refine = TRUE, \dots)
}
\arguments{
  \item{expression}{Raw counts or log values, with genes in rows and samples in columns: a matrix,
    dense or sparse, a data frame, a \code{DGEList}, an \code{EList}, an \code{ExpressionSet}, a
    \code{SummarizedExperiment} such as a \code{DESeqDataSet}, a Seurat object, or the path of a
    file. \code{pseudobulk = "column"} sums single cells, or technical replicates, by that column.
    Weights such as voom's are refused: pass the counts.}
  \item{samples}{A data frame of samples. It is matched to the columns by name if it names them, and
    otherwise in order. Leave it out if \code{expression} describes its samples, if the formula's
    variables are vectors of your own, or if \code{design} is a matrix.}
  \item{design}{A formula such as \code{~ donor + condition}, of columns, their interactions,
    \code{factor()}, \code{ns()}, \code{poly()} and one \code{(1 | person)}; or a matrix from
    \code{\link{model.matrix}}. A \code{DESeqDataSet} brings its
    own.}
  \item{contrast}{\code{"column:A:B"} for A above B, a numeric column, or a combination of
    coefficients such as \code{"(groupA + groupB) / 2 - groupC"}; there may be several. DESeq2's
    \code{c("column", "A", "B")} is understood too, and so is the result of limma's
    \code{makeContrasts} if \code{design} is a matrix. \code{"any(time)"} tests a whole term,
    and \code{"@column=level"} after a contrast compares within that level. The default is the last
    term. The reference is a factor's plain control or first level, unless you give
    \code{reference = c(column = "level")}.}
  \item{alternative}{\code{"two-sided"}, \code{"greater"}, \code{"less"}, or \code{"mixed"} for
    sets whose genes change more than others in either direction.}
  \item{values}{\code{"counts"} or \code{"log"}. By default this is told from the values.}
  \item{split}{A column, each of whose values gets a model of its own.}
  \item{layer}{The matrix of an object that has several. By default \code{counts}, or else the
    first.}
  \item{sets, permutations, seed, min_size, max_size, weight, keep_null, id_column,
    set_column, member_column, chip, collapse, duplicates, match, strict, device, threads,
    quiet, adjust, refine, \dots}{As in \code{\link{preranked}}.}
}
\value{A \code{\link{permsea_result}}, with each gene's fit in \code{genes}.}
\examples{
set.seed(1)
samples <- data.frame(donor = rep(c("a", "b", "c"), 2),
                      condition = rep(c("control", "treated"), each = 3))
means <- 100 * 2^outer(rep(1:0, c(30, 470)), samples$condition == "treated")
counts <- matrix(rnbinom(3000, mu = means, size = 20), 500,
                 dimnames = list(paste0("gene", 1:500), NULL))
sets <- list(raised = rownames(counts)[1:30], other = rownames(counts)[31:60])
result <- model(counts, samples, ~ donor + condition, sets)
result
head(result$genes)
}
