\name{save_run}
\alias{save_run}
\alias{load_run}
\title{Save and load a run's folder}
\description{
  The folder is the one that the \command{permsea} program writes, with its tables and its report.
  Changes that you have made to a result are not saved. To save scores, give \code{\link{score}} its
  \code{out}.
}
\usage{
save_run(result, folder, overwrite = FALSE, report = TRUE)
load_run(folder, contrast = NULL)
}
\arguments{
  \item{result}{What an analysis returned.}
  \item{folder}{It is made if need be, and may hold other files.}
  \item{overwrite}{Whether to replace another run, or files that have the names of a run's.}
  \item{report}{Whether to write report.html too.}
  \item{contrast}{Read only these, as for a large screen.}
}
\value{\code{save_run} gives the folder, and \code{load_run} the result of its analysis.}
\examples{
ranks <- setNames(qnorm(ppoints(200)), paste0("gene", 1:200))
result <- preranked(ranks, list(low = names(ranks)[seq(1, 60, 3)]), quiet = TRUE)
load_run(save_run(result, tempfile()))
}
