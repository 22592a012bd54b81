source("data.R", local = TRUE)

# A factor's second level is tested against its first, whatever the order of samples or letters.
result <- run(phenotype, values, samples$condition, sets)
expect_identical(result$contrasts$name, "drug_vs_vehicle")
expect_true(es_of(result, "up") > 0.9)
expect_true(es_of(run(phenotype, values, relevel(samples$condition, "drug"), sets), "up") < -0.9)

expected <- result$table[-1]
shuffled <- samples[sample(16), ]
expect_identical(table_of(phenotype, values, shuffled, sets), expected)
expect_identical(table_of(phenotype, values, samples$condition == "drug", sets), expected)
named <- setNames(shuffled$condition, row.names(shuffled))
expect_identical(table_of(phenotype, values, named, sets), expected)
expect_identical(table_of(phenotype, data.frame(gene = genes, values, Length = 1, row.names = NULL),
                          data.frame(id = row.names(shuffled), arm = shuffled$condition), sets),
                 expected)
sparse <- Matrix::Matrix(values, sparse = TRUE)
expect_identical(table_of(phenotype, sparse, samples, sets), expected)
expect_identical(run(phenotype, values, samples, sets, class_column = "age")$contrasts$positive,
                 "higher age")

# Samples may be named by numbers, in a column or as row names.
numbered <- `colnames<-`(values, 101:116)
by_number <- data.frame(id = 116:101, condition = rev(samples$condition))
expect_identical(table_of(phenotype, numbered, by_number, sets), expected)
expect_identical(table_of(phenotype, numbered, data.frame(by_number, row.names = 1), sets),
                 expected)

alike <- `colnames<-`(values, samples$condition)
expect_identical(table_of(phenotype, alike, samples$condition, sets),
                 expected)
with_word <- data.frame(values, s17 = c("low", values[-1, 1]))
expect_error(run(phenotype, with_word, rbind(samples, s17 = samples[1, ]), sets), "\"low\".*s17")

# A sample with no class is left out.
expect_identical(table_of(phenotype, values, replace(samples$condition, 1, NA), sets)$es,
                 table_of(phenotype, values[, -1], samples$condition[-1], sets)$es)
expect_warning(run(phenotype, values, samples[-1, ], sets), "no row here: s1")
misspelt <- `row.names<-`(samples, c("s_1", row.names(samples)[-1]))
expect_error(run(phenotype, values, misspelt, sets), "s1; its unmatched rows are s_1")
expect_error(run(phenotype, values, cbind(id = paste0("s", c(1:16, 1)), samples[c(1:16, 9), ],
                                          row.names = NULL), sets), "two rows")
expect_error(run(phenotype, values, `row.names<-`(samples, LETTERS[1:16]), sets), "in order")
expect_error(run(phenotype, values, samples$condition[-1], sets), "15 samples.*has 16")

# The fold change of a model is that of R's own, with the factor's first level as the reference.
result <- run(model, values, samples, ~ donor + condition, sets)
fits <- coef(lm(t(values) ~ donor + condition, samples))["conditiondrug", ]
expect_equal(result$genes$logFC, unname(fits[result$genes$gene]))

expected <- table_of(model, counts, samples, ~ donor + condition, sets)
expect_true(expected$es[expected$set == "up"] > 0.9)
expect_identical(table_of(model, counts + 0, shuffled, sets, design = "~ donor + condition"),
                 expected)
expect_identical(table_of(model, counts, samples, ~ donor + condition, sets,
                          contrast = c("condition", "drug", "vehicle")), expected)
design <- model.matrix(~ donor + condition, samples)
expect_identical(table_of(model, counts, design, sets), expected)
expect_identical(table_of(model, `colnames<-`(counts, NULL), design, sets), expected)
expect_identical(table_of(model, counts, design[16:1, ], sets), expected)
groups <- model.matrix(~ 0 + condition, samples)
weighted <- run(model, values, groups, sets, contrast = c(-0.5, 0.5))$genes
expect_equal(weighted$logFC, unname(fits[weighted$gene]) / 2)
named <- cbind(rise = c(-1, 1), "b - a" = c(1, -1))
expect_identical(run(model, values, groups, sets, contrast = named)$contrasts$name[1], "rise")
pair <- samples$donor
arm <- samples$condition
expect_identical(table_of(model, counts, ~ pair + arm, sets), expected)
expect_error(run(model, counts, samples, ~ donor + treatment, sets), "no column \"treatment\"")
expect_error(run(model, counts, samples, sets), "`design` is NULL")
