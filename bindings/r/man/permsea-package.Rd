\name{permsea-package}
\alias{permsea-package}
\alias{permsea}
\docType{package}
\title{Gene set enrichment analysis by permutation}
\description{
  The analyses of the \command{permsea} program, on R's objects. The same data, options and seed
  give the same numbers as the program, on any number of threads and on any device.
}
\section{Which function}{
  \tabular{ll}{
    \code{\link{preranked}} \tab A score for each gene, or a table from DESeq2, limma or edgeR \cr
    \code{\link{model}} \tab Counts or log values and a design, with as few as 3 samples a group \cr
    \code{\link{phenotype}} \tab Normalised values, with 7 or more samples in each class \cr
    \code{\link{score}} \tab A score of each set in each cell or sample \cr
    \code{\link{overlap}} \tab Chosen genes with no scores, or each cluster's markers \cr
    \code{\link{fgsea}} \tab A script that was written for the fgsea package
  }
}
\section{Notes, warnings and errors}{
  Whatever is dropped, merged or chosen is said, and kept in the result's \code{notices}. Notes are
  messages of class \code{permsea_note}, and warnings have the class \code{permsea_warning}. Both
  have a \code{code} that never changes, such as \code{"repeated-ids"}. Errors have the class
  \code{permsea_input_error}; \code{permsea_run_error} if a device or a disk fails; or
  \code{permsea_stopped} at a \code{time_limit}.

  An interrupt ends a run. Long runs show a progress bar in an interactive session;
  \code{options(permsea.progress = )} turns it on or off.
}
\examples{
ranks <- setNames(c(qnorm(ppoints(200)), NA), paste0("gene", 1:201))
result <- withCallingHandlers(
  preranked(ranks, list(low = names(ranks)[1:20])),
  permsea_warning = function(w) if (w$code == "missing-scores") invokeRestart("muffleWarning")
)
result$notices$code
}
\keyword{package}
