\name{download}
\alias{download}
\title{Get gene sets and maps of identifiers}
\description{
  Stores collections in your cache, and prints their providers' terms. Each name can then be given
  as \code{sets}, and Ensembl and Entrez ids are mapped to symbols. No other function uses the network.
}
\usage{download(names, species = "human", release = NULL, mirror = NULL)}
\arguments{
  \item{names}{Such as \code{"hallmark"}, \code{"reactome"} or \code{"go"}; or \code{"ids"} for only
    the maps.}
  \item{species}{\code{"human"}, \code{"mouse"}, or for GO and Reactome another.}
  \item{release}{MSigDB's release.}
  \item{mirror}{Get \code{https://host/path} as \code{mirror/host/path}.}
}
\value{Nothing.}
\examples{
\dontrun{download(c("hallmark", "go"), species = "mouse")}
}
