\name{overlap}
\alias{overlap}
\alias{print.permsea_overlaps}
\alias{as.data.frame.permsea_overlaps}
\title{Test gene sets in plain lists of genes}
\description{
  Over-representation analysis: does a list of chosen genes hold more of a set than a random draw
  from the background would? The p-value is exact, and is that of \code{\link[stats]{phyper}} and of
  fgsea's \code{fora}. If every gene has a score, \code{\link{preranked}} needs no threshold.
}
\usage{
overlap(genes, background, sets, max_padj = NULL, min_logfc = NULL,
        direction = NULL, drop_untested = TRUE, min_size = 15,
        max_size = 500, adjust = "pooled", id_column = NULL,
        list_column = NULL, background_column = NULL, set_column = NULL,
        member_column = NULL, chip = NULL, match = "loose", strict = FALSE,
        threads = 0, quiet = FALSE, \dots)

\method{print}{permsea_overlaps}(x, n = 10, \dots)

\method{as.data.frame}{permsea_overlaps}(x, \dots)
}
\arguments{
  \item{genes}{The chosen genes: a character vector, a named list of them, or a data frame with a
    list in each column. Or a table of results, or of each cluster's markers such as Seurat's
    \code{FindAllMarkers} gives, or a named list of tables, or the path of a file.
    Genes that are not in the background are left out, with a warning.}
  \item{background}{Every gene that could have been chosen: a character vector, a table of results,
    or a matrix or other object with the genes as its row names.}
  \item{max_padj, min_logfc, direction}{Take only the rows of a table whose adjusted p-value is at
    most \code{max_padj}, and whose log fold change is at least \code{min_logfc} from 0, and is
    \code{"up"} or \code{"down"}. Without them, every row is a chosen gene.}
  \item{drop_untested}{Leave out of the background the rows that have no adjusted p-value, or only
    zeros.}
  \item{id_column, background_column}{The column of genes in \code{genes} and in \code{background},
    by name or position. By default, the one that matches best.}
  \item{list_column}{The columns that part a table into lists, or \code{"none"}. By default, one
    headed \code{cluster}, \code{group} or the like.}
  \item{sets, min_size, max_size, adjust, set_column, member_column, chip, match, strict, threads,
    quiet}{As in \code{\link{preranked}}. A set's size is that in the background.}
  \item{x}{A result.}
  \item{n}{How many rows to show.}
  \item{\dots}{As in \code{\link{preranked}}. The methods ignore them.}
}
\value{
  A list of class \code{permsea_overlaps}:
  \item{table}{A data frame with a row for each list and tested set, best first. Its columns are
    those of the program's results.tsv: \code{contrast} (the list), \code{set}, \code{size},
    \code{overlap}, \code{expected}, \code{odds_ratio}, \code{pval}, \code{padj}, \code{genes},
    \code{log10_pval}, \code{collection} and \code{theme}.}
  \item{genes}{For each row, the genes in both the list and the set, as a vector.}
  \item{sizes, outside}{For each list, how many genes were tested, and which were left out.}
  \item{background}{How many distinct genes it has.}
  \item{notices, options}{As in a \code{\link{permsea_result}}.}
}
\examples{
measured <- paste0("gene", 1:2000)
sets <- list(first = measured[1:40], second = measured[41:100])
overlap(measured[c(1:12, 1001:1050)], measured, sets)
}
