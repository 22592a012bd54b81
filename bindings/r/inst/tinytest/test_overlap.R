source("data.R", local = TRUE)
tested <- function(...) overlap(..., threads = 1, quiet = TRUE)

lists <- list("2" = genes[c(1:12, 101:103, 200:220)], "10" = genes[c(285:300, 50:60)])
result <- tested(lists, genes, sets)
table <- result$table
expect_identical(table$overlap, c(12L, 3L, 0L, 16L, 0L, 0L))
exact <- phyper(table$overlap - 1, table$size, 300 - table$size, lengths(lists)[table$contrast],
                lower.tail = FALSE)
expect_true(max(abs(table$pval / exact - 1)) < 1e-12)
expect_equal(table$padj[1:3], p.adjust(exact[1:3], "BH"), check.attributes = FALSE)
expect_identical(result$genes$up, genes[1:12])
expect_stdout(print(result), "2 lists, 3 sets, against 300 genes")

markers <- data.frame(avg_log2FC = 1, p_val_adj = 0.01, gene = unlist(lists),
                      cluster = factor(rep(names(lists), lengths(lists))))
noise <- transform(markers, gene = rev(genes)[50 + seq_along(gene)], p_val_adj = 1)
wide <- data.frame(lapply(lists, `[`, 1:36), check.names = FALSE)
expect_identical(tested(markers, counts, sets)$table, table)
expect_identical(tested(wide, data.frame(gene = genes), sets)$table, table)
expect_identical(tested(rbind(markers, noise), genes, sets, max_padj = 0.05)$table, table)
expect_error(tested(rbind(markers, noise), genes, sets), "63 of 126 have a p_val_adj above 0.1")
lowered <- rbind(markers, transform(noise, avg_log2FC = -1, p_val_adj = 0.01))
expect_identical(tested(lowered, genes, sets, direction = "up")$table, table)

probes <- setNames(genes, paste0("p", 1:300))
by_probe <- lapply(lists, function(list) names(probes)[match(list, probes)])
expect_identical(tested(by_probe, names(probes), sets, chip = probes)$table, table)

counts[150:199, ] <- 0
expect_identical(tested(lists, counts, sets)$background, 250L)
expect_identical(tested(lists, counts, sets, drop_untested = FALSE)$background, 300L)
expect_warning(lost <- tested(c(tolower(genes[1:9]), "ELSE"), genes, sets),
               "1 of 10 genes left out")
expect_identical(lost$outside, list(genes = "ELSE"))
expect_error(tested(genes, genes, sets), "^genes: it holds every gene",
             class = "permsea_input_error")
expect_error(tested(ranks, genes, sets), "not a vector of genes")
expect_error(tested(lists, genes, sets, max_padj = 0.05), "no rows can be chosen")
expect_error(preranked(genes[1:50], sets), "permsea::overlap", fixed = TRUE)
