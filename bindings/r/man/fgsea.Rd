\name{fgsea}
\alias{fgsea}
\alias{fgseaMultilevel}
\alias{fgseaSimple}
\title{Stand in for the fgsea package}
\description{
  \code{\link{preranked}}, with the arguments and the result of the functions of these names in the
  fgsea package. Names are matched exactly, and \code{\link{set.seed}} decides the random numbers.
  \code{fgsea} calls \code{fgseaSimple} if \code{nperm} is given, and otherwise
  \code{fgseaMultilevel}.
}
\usage{
fgsea(pathways, stats, minSize = 1, maxSize = length(stats) - 1,
      gseaParam = 1, \dots)

fgseaMultilevel(pathways, stats, sampleSize = 101, minSize = 1,
                maxSize = length(stats) - 1, eps = 0,
                scoreType = c("std", "pos", "neg"), nproc = 0, gseaParam = 1,
                BPPARAM = NULL, nPermSimple = 10000, absEps = NULL,
                device = "auto", allow = NULL)

fgseaSimple(pathways, stats, nperm, minSize = 1, maxSize = length(stats) - 1,
            scoreType = c("std", "pos", "neg"), nproc = 0, gseaParam = 1,
            BPPARAM = NULL, device = "auto", allow = NULL)
}
\arguments{
  \item{pathways}{A list of vectors of genes.}
  \item{stats}{Finite scores, named by distinct genes.}
  \item{minSize, maxSize}{The smallest and largest pathways to test.}
  \item{gseaParam}{The exponent on the scores.}
  \item{\dots}{Arguments of the other two functions.}
  \item{sampleSize}{Four times as much halves the error of small p-values.}
  \item{eps, absEps}{Smaller p-values are raised to this, with a warning. It saves no time.}
  \item{scoreType}{\code{"std"} for both ends of the list, \code{"pos"} for the top and \code{"neg"}
    for the bottom.}
  \item{nproc}{How many threads to use; 0 for every core.}
  \item{BPPARAM}{If given, its number of workers is the number of threads.}
  \item{nPermSimple, nperm}{The number of permutations.}
  \item{allow}{As for \code{\link{preranked}}: the codes of doubts to go on in spite of.}
  \item{device}{As in \code{\link{preranked}}.}
}
\details{
  Small p-values come from importance sampling, and not from fgsea's multilevel splitting, so they
  agree with fgsea's only within \code{log2err}. \code{eps} is 1e-50 there, and \code{nPermSimple}
  is 1,000.

  Tied scores are ordered by gene name, where fgsea keeps the order of \code{stats}. For fgsea's
  plots to show the list that was tested, give them
  \code{stats[order(names(stats), method = "radix")]}.
}
\value{
  A \code{data.table} with the columns \code{pathway}, \code{pval}, \code{padj}, \code{log2err},
  \code{ES}, \code{NES}, \code{size} and \code{leadingEdge}. That of \code{fgseaSimple} has
  \code{nMoreExtreme} and no \code{log2err}.
}
\examples{
set.seed(1)
stats <- setNames(rnorm(1000) + rep(1:0, c(30, 970)), paste0("gene", 1:1000))
pathways <- list(raised = names(stats)[1:30], other = names(stats)[31:60])
fgsea(pathways, stats, minSize = 15)
fgseaSimple(pathways, stats, nperm = 1000)
}
