\name{as_gsea_result}
\alias{as_gsea_result}
\title{Convert a result for clusterProfiler and enrichplot}
\description{
  Builds the \code{gseaResult} that clusterProfiler's \code{GSEA} returns, and that enrichplot
  draws. It needs Bioconductor's DOSE package, which defines the class.
}
\usage{as_gsea_result(result, contrast = NULL, max_padj = 1)}
\arguments{
  \item{result}{A \code{\link{permsea_result}}.}
  \item{contrast}{The name of one of its contrasts, if it has several.}
  \item{max_padj}{Sets with a larger \code{padj} are left out. clusterProfiler's default is 0.05.}
}
\value{
  A \code{gseaResult}. Its \code{p.adjust} is \code{padj}, and its \code{qvalue} is \code{fdr},
  Broad GSEA's false discovery rate.
}
\examples{
ranks <- setNames(qnorm(ppoints(200)), paste0("gene", 1:200))
result <- preranked(ranks, list(low = names(ranks)[seq(1, 60, 3)]), quiet = TRUE)
if (requireNamespace("DOSE", quietly = TRUE)) as_gsea_result(result, max_padj = 0.05)
}
