source("data.R", local = TRUE)

# By hand, UCell is 1 - (sum of ranks - 3) / (2 * 5 - 3) for two genes, with ranks up to 5.
cells <- cbind(x = c(a = 9, b = 8, c = 7, d = 6, e = 0, f = 0), y = c(6, 7, 8, 9, 0, 0),
               z = c(9, 7, 8, 6, 0, 0))
result <- score(cells, list(ab = c("a", "b"), cd = c("c", "d")), min_size = 1, max_rank = 5,
                permutations = 0, quiet = TRUE)
expect_equal(7 * result$score, cbind(ab = c(x = 7, y = 3, z = 6), cd = c(3, 7, 4)), 1e-6)
expect_null(result$z)
expect_stdout(print(result), "3 cells, 2 sets")

counts[counts < 250] <- 0L
scored <- function(values) run(score, values, sets, max_rank = 100, bins = 5)[1:3]
expected <- scored(counts)
sparse <- Matrix::Matrix(counts, sparse = TRUE)
expect_identical(scored(sparse), expected)
expect_identical(scored(methods::as(sparse, "TsparseMatrix")), expected)
expect_identical(dimnames(expected$pval), list(colnames(counts), sort(names(sets))))
expect_error(scored(t(scale(t(values)))), "scaled", class = "permsea_input_error")

# Scores depend only on the order within a cell, which ranks keep.
scaled <- t(scale(t(values)))
alone <- function(...) score(..., sets, max_rank = 100, permutations = 0, quiet = TRUE)$score
expect_identical(alone(scaled, values = "log"), alone(apply(scaled, 2, rank)))
expect_error(alone(scaled, values = "scaled"), "counts, log", class = "permsea_input_error")

expect_error(score(counts, sets, method = "gsva"), "ucell, aucell, ssgsea")
