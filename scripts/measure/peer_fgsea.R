# usage: Rscript peer_fgsea.R METHOD FOLDER PERMUTATIONS OUT
# Runs one function of fgsea on the inputs in FOLDER, on one core. See peers.py for what it writes.
suppressPackageStartupMessages(library(fgsea))
args <- commandArgs(trailingOnly = TRUE)
if (length(args) == 1) {
  cat(format(packageVersion("fgsea")))
  quit()
}
input <- function(name) file.path(args[2], name)
common <- list(pathways = gmtPathways(input("sets.gmt")), minSize = 15, maxSize = 500,
               BPPARAM = BiocParallel::SerialParam())

if (args[1] == "fgseaLabel") {
  table <- read.delim(input("expression.gct"), skip = 2, row.names = 1, quote = "")
  classes <- scan(input("classes.cls"), "", skip = 2, quiet = TRUE)
  own <- list(mat = as.matrix(table[, -1]), labels = as.numeric(classes == classes[1]))
} else {
  table <- read.delim(input("ranks.rnk"), header = FALSE, quote = "",
                      colClasses = c("character", "numeric"))
  own <- list(stats = setNames(table[[2]], table[[1]]))
}
if (args[1] == "fgseaMultilevel") own$eps <- 0 else own$nperm <- as.numeric(args[3])

set.seed(1)
times <- system.time(result <- do.call(args[1], c(common, own)))
seconds <- times[["user.self"]] + times[["sys.self"]]
error <- if (is.null(result$log2err)) NA else result$log2err
write.table(data.frame(result$pathway, result$ES, result$pval, error, seconds), args[4],
            sep = "\t", quote = FALSE, row.names = FALSE, col.names = FALSE, na = "nan")
