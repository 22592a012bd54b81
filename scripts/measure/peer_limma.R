# usage: Rscript peer_limma.R tests SETS ROTATIONS FOLDER...
#        Rscript peer_limma.R speed SETS ROTATIONS DATA
# tests: writes the p-values of camera and romer for the mock study in each FOLDER, to limma.tsv.
# speed: prints the sets and the CPU seconds that romer takes on airway, in DATA.
suppressPackageStartupMessages(library(edgeR))
args <- commandArgs(trailingOnly = TRUE)
lines <- strsplit(readLines(args[2]), "\t")
sets <- setNames(lapply(lines, `[`, -(1:2)), sapply(lines, `[`, 1))
rotations <- as.numeric(args[3])
set.seed(1)

log_cpm <- function(counts, design) {
  y <- DGEList(counts)
  cpm(calcNormFactors(y[filterByExpr(y, design), , keep.lib.sizes = FALSE]), log = TRUE)
}

members <- function(genes) {
  owners <- factor(rep(names(sets), lengths(sets)), names(sets))
  index <- lapply(split(match(unlist(sets), genes), owners), function(i) unique(i[!is.na(i)]))
  index[lengths(index) >= 15 & lengths(index) <= 500]
}

if (args[1] == "speed") {
  input <- function(name) file.path(args[4], name)
  counts <- as.matrix(read.csv(input("airway_counts.csv.gz"), row.names = 1))
  chip <- read.delim(input("ensembl.chip.gz"), quote = "")
  symbols <- chip[[2]][match(rownames(counts), chip[[1]])]
  design <- model.matrix(~ celltype + dex, read.csv(input("airway_samples.csv")))
  y <- log_cpm(rowsum(counts[!is.na(symbols), ], symbols[!is.na(symbols)]), design)
  index <- members(rownames(y))
  cat(length(index), sum(system.time(romer(y, index, design, nrot = rotations))[1:2]))
  quit()
}

for (folder in args[-(1:3)]) {
  input <- function(name) read.delim(file.path(folder, name), row.names = 1, na.strings = "")
  design <- model.matrix(~., input("samples.tsv"))
  y <- log_cpm(as.matrix(input("counts.tsv")), design)
  index <- members(rownames(y))
  camera_p <- function(...) camera(y, index, design, trend.var = TRUE, sort = FALSE, ...)$PValue
  sides <- romer(y, index, design, nrot = rotations)
  write.table(data.frame(set = names(index), default = camera_p(),
                         estimated = camera_p(inter.gene.cor = NA),
                         romer = pmin(1, 2 * pmin(sides[, "Up"], sides[, "Down"]))),
              file.path(folder, "limma.tsv"), sep = "\t", quote = FALSE, row.names = FALSE)
}
