# Bioconductor's objects give the results of the plain values that they hold.
library(permsea)
source("../../bindings/r/inst/tinytest/data.R", local = TRUE)

expected <- table_of(model, counts, samples, ~ donor + condition, sets)
dge <- edgeR::DGEList(counts, samples = samples)
expect_identical(table_of(model, dge, ~ donor + condition, sets), expected)
expect_identical(table_of(model, dge, sets, design = ~ donor + condition), expected)
expect_message(model(edgeR::calcNormFactors(dge), ~condition, sets, permutations = 100),
               "normalisation factors are not used")

experiment <- SummarizedExperiment::SummarizedExperiment(
  list(logcounts = values, counts = Matrix::Matrix(counts, sparse = TRUE)), colData = samples
)
expect_identical(table_of(model, experiment, ~ donor + condition, sets), expected)
expect_identical(table_of(model, experiment, ~condition, sets, layer = "logcounts"),
                 table_of(model, values, samples, ~condition, sets))
expect_error(model(experiment, ~condition, sets, layer = "tpm"), "logcounts, counts")

expected <- table_of(phenotype, values, samples$condition, sets)
expect_identical(table_of(phenotype, experiment, sets), expected)
expect_identical(table_of(phenotype, experiment, "condition", sets), expected)
arrays <- Biobase::ExpressionSet(values, Biobase::AnnotatedDataFrame(samples))
expect_identical(table_of(phenotype, arrays, sets), expected)

design <- model.matrix(~condition, samples)
voomed <- limma::voom(dge, design)
expect_error(run(model, voomed, design, sets), "has weights or offsets")
fit <- limma::eBayes(limma::lmFit(voomed, design))
expect_identical(table_of(preranked, limma::topTable(fit, 2, Inf), sets),
                 table_of(preranked, fit$t[, 2], sets, scale = "t"))
expect_error(preranked(fit, sets), "topTable")

tested <- edgeR::glmLRT(edgeR::glmFit(dge, design, dispersion = 0.01))
z <- sign(tested$table$logFC) * qnorm(tested$table$PValue / 2, lower.tail = FALSE)
expect_equal(table_of(preranked, edgeR::topTags(tested, Inf), sets),
             table_of(preranked, setNames(z, genes), sets, scale = "t"))

# DESeq2's results are a DataFrame with these columns.
results <- S4Vectors::DataFrame(baseMean = 1, log2FoldChange = tested$table$logFC, lfcSE = 1,
                                stat = tested$table$LR, pvalue = 1, padj = NA, row.names = genes)
expect_identical(table_of(preranked, results, sets),
                 table_of(preranked, setNames(tested$table$logFC, genes), sets))
results$stat <- sign(results$log2FoldChange) * sqrt(results$stat)
expect_identical(table_of(preranked, results, sets),
                 table_of(preranked, setNames(results$stat, genes), sets, scale = "t"))
