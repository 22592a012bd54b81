source("data.R", local = TRUE)
expected <- table_of(preranked, ranks, sets)
same_as_vector <- function(...) identical(table_of(preranked, ...), expected)

# By hand: hits of weight 4 and 2 at places 1 and 3 of 5 peak at 1 - 1/3.
result <- run(preranked, c(a = 4, b = 3, c = 2, d = -1, e = -5), list(s = c("c", "a", "z")),
              min_size = 1)
expect_equal(result$table$es, 2 / 3)
expect_identical(result$sets, list(s = c("a", "c")))
expect_identical(names(result$ranking$ranks), letters[1:5])

# Every way to give one list has the same result.
expect_true(same_as_vector(rev(ranks), sets))
expect_true(same_as_vector(cbind(one = ranks), sets))
expect_true(same_as_vector(Matrix::Matrix(cbind(one = ranks), sparse = TRUE), sets))
expect_true(same_as_vector(tapply(ranks, genes, max), sets))
expect_true(same_as_vector(data.frame(V1 = factor(genes), V2 = ranks, row.names = NULL), sets))
expect_true(same_as_vector(data.table::data.table(a = 1:300, s = ranks, g = genes), sets,
                           score_column = "s"))
top_table <- data.frame(symbol = genes, logFC = ranks * runif(300), t = ranks, B = 0,
                        row.names = paste0("probe", 1:300))
expect_true(same_as_vector(top_table, sets, scale = "unknown"))
expect_identical(table_of(preranked, top_table, sets),
                 table_of(preranked, ranks, sets, scale = "t"))

# A likelihood ratio has no sign, so the fold change ranks.
lrt <- data.frame(baseMean = 1, log2FoldChange = ranks, stat = ranks^2)
expect_true(same_as_vector(lrt, sets))
expect_true("unsigned-statistic" %in% run(preranked, lrt, sets)$notices$code)
expect_warning(run(preranked, transform(lrt, stat = -ranks), sets), "does not agree in sign")
expect_warning(run(preranked, lrt, sets, score_column = "stat"), "need not mean raised")

# Each of several lists gives the rows that it gives alone.
rows_of <- function(result, name) as.list(result$table[result$table$contrast == name, -1])
long <- data.frame(cluster = rep(0:1, c(300, 290)), gene = c(genes, genes[-(1:10)]),
                   avg_log2FC = c(ranks, -ranks[-(1:10)]))
expect_identical(rows_of(suppressWarnings(run(preranked, long, sets)), "0"), as.list(expected))
expect_identical(rows_of(run(preranked, list(a = -ranks, b = ranks), sets), "b"), as.list(expected))
by_type <- data.frame(gene = genes, celltype = rep(c("B", "T"), each = 300),
                      logFC = c(-ranks, ranks))
expect_identical(rows_of(run(preranked, by_type, sets), "T"), as.list(expected))
tables <- list("day 1.5" = data.frame(gene = genes, AveExpr = 1, logFC.treated = ranks), x = -ranks)
expect_identical(rows_of(run(preranked, tables, sets), "day 1.5"), as.list(expected))
wide <- data.frame(a = -ranks, b = ranks)
expect_identical(rows_of(run(preranked, wide, sets, all_columns = TRUE), "b"), as.list(expected))

# Every way to give the sets has the same result.
pairs <- data.frame(id = rep(1:3, lengths(sets)), gs_name = rep(names(sets), lengths(sets)),
                    gene_symbol = unlist(sets), ensembl_gene = paste0("E", 1:70))
expect_true(same_as_vector(ranks, pairs))
expect_true(same_as_vector(ranks, stack(sets)))
expect_true(same_as_vector(ranks, lapply(sets, factor)))
gmt <- file.path(tempdir(), "sets.gmt.gz")
file <- gzfile(gmt, "w")
writeLines(paste0(names(sets), "\t\t", sapply(sets, paste, collapse = "\t"), "\t\r"), file)
close(file)
expect_identical(read_gmt(gmt), sets)
expect_true(same_as_vector(ranks, gmt))
writeLines(c("\ufeffa\tG1\tG2\tG3", "b\tG2\tG1"), gmt, useBytes = TRUE)
expect_warning(undescribed <- read_gmt(gmt), "taken as a member")
expect_identical(undescribed, list(a = c("G1", "G2", "G3"), b = c("G2", "G1")))
writeLines(c("a\tna\tG1", "b G2"), gmt)
expect_warning(read_gmt(gmt), "b G2")

# Numbers as identifiers are written out in full.
entrez <- setNames(ranks, paste0(1:300, "00000"))
expect_identical(run(preranked, entrez, list(up = 1:20 * 1e5))$table$size, 20L)

# A name matches itself in another encoding.
accented <- paste0("caf\u00e9", 1:300)
latin1 <- iconv(accented, "UTF-8", "latin1")
result <- run(preranked, setNames(ranks, latin1), setNames(list(accented[1:20]), latin1[1]))
expect_identical(result$sets, setNames(list(sort(accented[1:20], method = "radix")), accented[1]))
Encoding(latin1) <- "unknown"
expect_error(run(preranked, setNames(ranks, latin1), list(s = accented[1:20])), "fileEncoding")

# Probes are mapped to genes.
probes <- paste0("p", 1:300)
expect_true(same_as_vector(setNames(ranks, probes), sets, chip = setNames(genes, probes)))
expect_true(same_as_vector(setNames(ranks, probes), sets,
                           chip = data.frame(toupper(probes), title = "x", genes)))

# What is left out is said, and recorded.
expect_warning(result <- run(preranked, c(ranks, G999 = NA), sets), "G999",
               class = "permsea_warning")
expect_identical(result$table[-1], expected)
expect_true("missing-scores" %in% result$notices$code)
expect_warning(run(preranked, c(ranks, setNames(1, NA)), sets), "name is empty or NA")
expect_message(preranked(ranks, sets, permutations = 200, min_size = 25), "2 of 3 sets left out")
expect_silent(run(preranked, ranks, sets, min_size = 25))

result <- run(preranked, ranks, sets, keep_null = 200, refine = FALSE)
expect_equal(sum(result$null["up", ] >= 0), result$table$n_same_sign[result$table$set == "up"])
expect_stdout(print(result), "3 sets, 200 permutations")
expect_identical(as.data.frame(result), result$table)
