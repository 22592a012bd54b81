# Objects of single cells give the results of the plain values that they hold.
library(permsea)
source("../../bindings/r/inst/tinytest/data.R", local = TRUE)

owners <- rep(row.names(samples), 12)
cells <- Matrix::Matrix(matrix(rpois(300 * length(owners), counts[, owners] / 200), 300),
                        sparse = TRUE, dimnames = list(genes, make.unique(owners)))
described <- data.frame(sample = owners, samples[owners, ], row.names = colnames(cells))
sums <- t(rowsum(t(as.matrix(cells)), owners))

summed <- table_of(model, sums, samples, ~ donor + condition, sets)
scored <- run(score, cells, sets, max_rank = 100, bins = 5)
objects <- list(
  SeuratObject::CreateSeuratObject(cells, meta.data = described),
  SingleCellExperiment::SingleCellExperiment(list(counts = cells), colData = described)
)
design <- ~ donor + condition
for (object in objects) {
  expect_identical(table_of(model, object, design, sets, pseudobulk = "sample"), summed)
  own <- run(score, object, sets, max_rank = 100, bins = 5, group = "condition", out = tempfile())
  expect_identical(own[c("score", "z", "pval")], scored[c("score", "z", "pval")])
  groups <- read.delim(file.path(own$record$folder, "groups.tsv"))
  expect_identical(unique(groups$group), c("drug", "vehicle"))
  expect_error(score(object, sets, layer = "scaled"), "Choose from: counts")
}
screen <- list(sets, "condition", "vehicle", batch = "donor", allow = "few-controls")
expected <- do.call(table_of, c(list(perturb, cells, samples = described), screen))
for (object in objects) {
  expect_identical(do.call(table_of, c(list(perturb, object), screen)), expected)
}
expect_identical(table_of(model, cells, described, design, sets, pseudobulk = "sample"), summed)
classes <- run(phenotype, objects[[1]], "condition", sets, pseudobulk = "sample")
expect_identical(classes$contrasts$name, "drug_vs_vehicle")
