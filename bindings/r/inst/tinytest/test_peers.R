source("data.R", local = TRUE)
seeded <- function(seed, ...) {
  set.seed(seed)
  fgsea(...)
}

# The columns and the order of rows are those of fgsea 1.39.
result <- seeded(1, sets, ranks)
expect_inherits(result, "data.table")
expect_identical(sapply(result, class), c(
  pathway = "character", pval = "numeric", padj = "numeric", log2err = "numeric", ES = "numeric",
  NES = "numeric", size = "integer", leadingEdge = "list"
))
expect_identical(result$pathway, c("down", "none", "up"))
simple <- seeded(1, sets, ranks, nperm = 99)
expect_identical(names(simple), c("pathway", "pval", "padj", "ES", "NES", "nMoreExtreme", "size",
                                  "leadingEdge"))
expect_identical(simple$pathway, names(sets))
expect_identical(simple$nMoreExtreme[1:2], c(0, 0))

# set.seed() decides the seed, and the numbers are those of preranked().
set.seed(1)
own <- preranked(ranks, sets, seed = sample.int(1e9, 1), quiet = TRUE)
rows <- match(result$pathway, own$table$set)
columns <- c("pval", "padj", "pval_log2err", "es", "nes", "size")
expect_identical(unname(as.list(result)[2:7]), unname(as.list(own$table[rows, columns])))
expect_identical(result$leadingEdge, unname(own$leading_edges[rows]))
expect_false(identical(seeded(2, sets, ranks)$NES, result$NES))

expect_identical(fgsea(list(s = c(genes[1:5], tolower(genes[6:9]))), ranks)$size, 5L)
expect_identical(fgsea(list(a = genes[1:5], a = genes[1:7], b = NULL), ranks)$size, c(5L, 7L))
expect_true(all(fgsea(sets, ranks, scoreType = "neg")$ES <= 0))
expect_silent(fgsea(sets, abs(ranks), scoreType = "pos"))
expect_warning(fgsea(sets, abs(ranks)), "scoreType = \"pos\"")
expect_warning(floored <- fgsea(sets, ranks, eps = 1e-4), "below `eps`")
expect_identical(floored$pval[-2], c(1e-4, 1e-4))
expect_identical(is.na(floored$log2err), c(TRUE, FALSE, TRUE))
expect_warning(none <- fgsea(sets, ranks, minSize = 50), "no pathway")
expect_identical(lapply(none, class), lapply(result, class))
expect_identical(nrow(none), 0L)
expect_error(fgsea(sets, c(ranks, G001 = 1)), "duplicated: G001")
expect_error(fgsea(sets, c(ranks, X = NA)), "finite: X")
expect_error(fgsea(sets, ranks, gseaParam = -1), "`gseaParam = -1`")

# Without DOSE, a class with the same slots stands in for its own.
if (!nzchar(system.file(package = "DOSE"))) {
  expect_error(as_gsea_result(own), "DOSE")
  methods::setClass("gseaResult", where = globalenv(), slots = c(
    result = "data.frame", organism = "character", setType = "character", geneSets = "list",
    geneList = "numeric", keytype = "character", permScores = "matrix", params = "list",
    gene2Symbol = "character", readable = "logical", termsim = "matrix", method = "character",
    dr = "list"
  ))
}
# By hand: the running sum of "low" is least at the 4th of 7 genes, and "top" peaks at the 2nd.
small <- run(preranked, c(a = 4, b = 3, c = 2, d = 1, e = -1, f = -2, g = -3),
             list(low = c("G", "e"), top = c("a", "b")), min_size = 1)
converted <- as_gsea_result(small)
expect_identical(converted@result[c("low", "top"), "rank"], c(4L, 2L))
expect_identical(converted@result[c("low", "top"), "core_enrichment"], c("e/g", "a/b"))
expect_identical(converted@result["top", "leading_edge"], "tags=100%, list=29%, signal=100%")
expect_identical(converted@geneSets$low, c("e", "g"))
expect_identical(converted@geneList, small$ranking$ranks)
expect_error(as_gsea_result(run(preranked, list(a = ranks, b = ranks), sets)), "one of: a, b")
