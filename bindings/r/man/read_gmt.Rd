\name{read_gmt}
\alias{read_gmt}
\title{Read gene sets from a GMT file}
\description{
  Each line holds a set's name, a description and its genes, parted by tabs. If many of the
  descriptions are genes of the sets, the file is taken to have none, with a warning.
}
\usage{read_gmt(path)}
\arguments{\item{path}{The file, plain or compressed.}}
\value{A named list of character vectors.}
\examples{
path <- tempfile(fileext = ".gmt")
writeLines(c("APOPTOSIS\tna\tTP53\tBAX", "GROWTH\tna\tMYC\tE2F1"), path)
read_gmt(path)
}
