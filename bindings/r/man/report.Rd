\name{report}
\alias{report}
\alias{plot.permsea_result}
\title{Figures, the workbook and the report}
\description{
  \code{report} writes what \command{permsea report} does. \code{plot} shows one of those figures,
  which needs the package \pkg{png}, or writes it to a file. Both also take the results of
  \code{\link{overlap}}, and those of \code{\link{score}} if it was given \code{out}.
}
\usage{
report(run, figure = NULL, plot = NULL, top = NULL, export = NULL,
       contrast = NULL, out = NULL, overwrite = FALSE, \dots)

\method{plot}{permsea_result}(x, figure = NULL, set = NULL, file = NULL, \dots)
}
\arguments{
  \item{run, x}{A result. \code{run} may also be the folder of one.}
  \item{figure}{\code{"dot"}, \code{"bar"}, \code{"ridge"}, \code{"curves"}, \code{"network"},
    \code{"heatmap"}, \code{"dots"}, \code{"versus"},
    \code{"leading-edge"}, \code{"course"} or \code{"enrichment"}.
    With no figure and no export,
    \code{report} writes report.html.}
  \item{plot, set}{The sets to draw. Without \code{figure}, each gets its enrichment plot.}
  \item{top}{Draw this many of each contrast's best sets.}
  \item{export}{\code{"xlsx"}, \code{"broad"} or \code{"fgsea"}.}
  \item{contrast}{Only these.}
  \item{out}{The folder to write in. By default, the run's own.}
  \item{overwrite}{Whether to replace even files that permsea did not write.}
  \item{file}{A name that ends in .pdf, .png or .svg.}
  \item{\dots}{The flags for figures, with underscores: \code{format}, \code{width} and
    \code{height} in millimetres, \code{font_size}, \code{dpi}, \code{collection}, \code{positive},
    \code{negative} and \code{tidy_names}.}
}
\value{\code{report} gives the files that it wrote, and \code{plot} gives \code{x}.}
\examples{
ranks <- setNames(qnorm(ppoints(200)), paste0("gene", 1:200))
result <- preranked(ranks, list(low = names(ranks)[seq(1, 60, 3)]), quiet = TRUE)
plot(result, set = "low", file = tempfile(fileext = ".svg"))
print(report(result, export = "xlsx", out = tempfile()))
}
