# A small study for the tests: the first 20 genes are raised, and the last 20 lowered.
set.seed(1)
genes <- sprintf("G%03d", 1:300)
ranks <- setNames(rnorm(300) + rep(c(2, 0, -2), c(20, 260, 20)), genes)
sets <- list(up = genes[1:20], down = genes[281:300], none = genes[101:130])
samples <- data.frame(
  condition = factor(rep(c("vehicle", "drug"), each = 8), c("vehicle", "drug")),
  donor = rep(letters[1:8], 2), age = sample(20:60, 16), row.names = paste0("s", 1:16)
)
means <- 200 * 2^outer(rep(c(1, 0, -1), c(20, 260, 20)), samples$condition == "drug")
counts <- matrix(rpois(length(means), means * runif(300, 0.5, 2)), 300,
                 dimnames = list(genes, row.names(samples)))
values <- log2(counts)

run <- function(analysis, ...) analysis(..., permutations = 200, threads = 1, quiet = TRUE)
table_of <- function(analysis, ...) suppressWarnings(run(analysis, ...))$table[-1]
es_of <- function(result, set) result$table$es[result$table$set == set]
