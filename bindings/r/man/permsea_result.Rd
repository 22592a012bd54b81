\name{permsea_result}
\alias{permsea_result}
\alias{print.permsea_result}
\alias{as.data.frame.permsea_result}
\title{The result of an analysis}
\description{
  What \code{\link{preranked}}, \code{\link{phenotype}} and \code{\link{model}} return. It is a
  list, which \code{saveRDS} or \code{\link{save_run}} can keep.
}
\usage{
\method{print}{permsea_result}(x, n = 10, \dots)
\method{as.data.frame}{permsea_result}(x, \dots)
}
\arguments{
  \item{x}{A result.}
  \item{n}{How many of the best rows to show.}
  \item{\dots}{Ignored.}
}
\value{
  \code{as.data.frame} gives the \code{table}. A result holds:
  \item{table}{A row for each contrast and tested set, by ascending p, with the columns below.}
  \item{best}{The numbers of those rows, the best first: significant sets lead, the two directions
    take turns, and NES breaks near ties.}
  \item{leading_edges}{For each of those rows, its leading edge as a vector.}
  \item{contrasts}{Each contrast's name, what a positive score means in it, its permutations, and
    whether those were all the labelings that there are.}
  \item{ranking}{For each contrast, the genes' scores as a named vector, from the top.}
  \item{genes}{From \code{model}: each gene's \code{logFC}, \code{t}, \code{pval} and \code{padj}.}
  \item{sets}{Every set, with its genes as the data spells them.}
  \item{symbols, titles}{What the report shows for genes and sets that are named by ids, as
    vectors with those ids for names.}
  \item{null}{With \code{keep_null}: the null scores, with a row for each row of the table.}
  \item{notices}{Every note and warning, with its level and code.}
  \item{analysis, options}{The function's name, and the options that were in force.}
  \item{record}{What \code{\link{save_run}} and \code{\link{report}} work from.}
}
\section{Columns of the table}{
  \describe{
    \item{\code{contrast}, \code{set}, \code{size}}{The list or comparison, the set, and how many of
      its genes were ranked.}
    \item{\code{es}, \code{nes}}{The enrichment score, from -1 to 1, and that over the mean size of
      the null scores of its sign. Compare sets by \code{nes}.}
    \item{\code{pval}, \code{pval_log2err}, \code{log10_pval}}{The p-value, which is never 0, the
      standard error of its log2, and its logarithm.}
    \item{\code{padj}}{Benjamini and Hochberg's adjustment, within the contrast.}
    \item{\code{fdr}, \code{fwer}}{Broad GSEA's false discovery and family-wise error rates.}
    \item{\code{n_extreme}, \code{n_same_sign}}{Null scores at least as extreme, and of that sign.}
    \item{\code{rank_at_max}}{Where the running sum peaks, counted from the nearer end.}
    \item{\code{leading_edge}}{The genes between the peak and that end, parted by commas.}
    \item{\code{pval_method}}{\code{"counted"}, \code{"sampled"} or \code{"exact"}.}
    \item{\code{group}}{If \code{padj} is at most 0.05, the best set with a leading edge like its own.}
    \item{\code{nes_note}}{Why \code{nes} is \code{NA}, if it is.}
    \item{\code{collection}}{Where the set came from.}
    \item{\code{theme}}{Like \code{group}, but broader.}
    \item{\code{pval_robust}, \code{padj_robust}}{Against random gene sets only: \code{pval} and
      \code{padj} with an allowance for correlation between genes. Judge by these.}
  }
}
\examples{
ranks <- setNames(qnorm(ppoints(200)), paste0("gene", 1:200))
result <- preranked(ranks, list(low = names(ranks)[seq(1, 60, 3)]), quiet = TRUE)
as.data.frame(result)[c("set", "nes", "padj")]
result$leading_edges$low
}
