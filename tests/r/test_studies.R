# Downloads, embeddings, and the walk-throughs on public studies.
set.seed(1)
counts <- matrix(rpois(2000 * 40, 0.3), 2000,
                 dimnames = list(paste0("gene", 1:2000), paste0("c", 1:40)))
counts[1:20, 1:20] <- 5
counts[21:40, 21:40] <- 5
sets <- list(first = rownames(counts)[1:20], second = rownames(counts)[21:40])
about <- data.frame(kind = rep(c("b", "a"), each = 20), x = 1:40, y = 40:1 / 2,
                    row.names = colnames(counts))
places <- matrix(rnorm(80), 40, dimnames = list(colnames(counts), c("UMAP_1", "UMAP_2")))
seurat <- SeuratObject::CreateSeuratObject(counts, meta.data = about)
seurat[["umap"]] <- SeuratObject::CreateDimReducObject(places, key = "UMAP_", assay = "RNA")
experiment <- SingleCellExperiment::SingleCellExperiment(list(counts = counts), colData = about,
                                                         reducedDims = list(UMAP = places))
drawn_on <- function(cells, ...) {
  scores <- permsea::score(cells, sets, bins = 1, group = "kind", out = tempfile(),
                           quiet = TRUE, ...)
  stopifnot(identical(scores$best$group, c("a", "b")),
            identical(scores$best$set, c("second", "first")))
  lines <- readLines(permsea::report(scores, figure = "embedding", plot = "first"), warn = FALSE)
  sub(".*>On ([^<]*)<.*", "\\1", grep(">On ", lines, value = TRUE))
}
expect_equal(drawn_on(seurat), "umap")
expect_equal(drawn_on(experiment), "UMAP")
expect_equal(drawn_on(seurat, embedding = "x,y"), "x,y")
expect_equal(drawn_on(counts, samples = about, embedding = "x,y"), "x,y")
expect_error(permsea::download("hallmarks"), "nothing named")

shared <- Sys.getenv("PERMSEA_SHARED_DIR")
if (!nzchar(shared)) exit_file("needs the real data")
dir.create(folder <- tempfile())
words <- c("-B", "../e2e/studies.py", file.path(shared, "data"), folder, "r", "Rscript")
said <- system2("/usr/bin/python3", words, stdout = TRUE, stderr = TRUE)
expect_null(attr(said, "status"), info = paste(said, collapse = "\n"))
