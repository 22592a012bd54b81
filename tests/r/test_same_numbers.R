# The installed package gives the numbers of the program, bit for bit. PERMSEA is the program, and
# PERMSEA_SHARED_DIR the folder of real data, if there is one.
library(permsea)
program <- Sys.getenv("PERMSEA")
input <- function(name) file.path("../../inputs", name)

run_program <- function(...) {
  out <- tempfile()
  stopifnot(system2(program, c(shQuote(c(...)), "--out", out, "--quiet"), stderr = FALSE) == 0)
  out
}

stored <- function(file, path, size = 8) {
  binary <- tempfile()
  stopifnot(system2("h5dump", c("-b LE -o", binary, "-d", path, file), stdout = FALSE) == 0)
  numbers <- readBin(binary, "double", file.size(binary) / size, size, endian = "little")
  replace(numbers, is.nan(numbers), NA)
}

# results.tsv, with its rounded columns taken from results.h5.
program_table <- function(out) {
  table <- read.delim(file.path(out, "results.tsv"), quote = "", encoding = "UTF-8", colClasses = c(
    n_extreme = "double", n_same_sign = "double", group = "character", nes_note = "character",
    leading_edge = "character", theme = "character"
  ))
  rounded <- c("es", "nes", "pval", "pval_log2err", "padj", "fdr", "fwer", "log10_pval",
               "pval_robust", "padj_robust", "padj_screen")
  for (column in intersect(rounded, names(table))) {
    table[[column]] <- stored(file.path(out, "results.h5"), paste0("/results/", column))
  }
  table
}

analysed <- function(...) program_table(run_program(..., "--no-report"))

expect_identical(system2(program, "--version", stdout = TRUE)[1],
                 paste("permsea", packageVersion("permsea")))

ranks <- read.delim(input("ranks.rnk"), header = FALSE)
sets <- input("sets.gmt")
preranked_flags <- c("preranked", "--ranks", input("ranks.rnk"), "--sets", sets)
expect_identical(preranked(ranks, sets, quiet = TRUE)$table, analysed(preranked_flags))
expect_identical(
  preranked(ranks, sets, permutations = 1e3, seed = 2^40, min_size = 20, max_size = 90,
            weight = 1.5, alternative = "less", precision = 1, threads = 3, quiet = TRUE)$table,
  analysed(preranked_flags, "--permutations", 1000, "--seed", "1099511627776", "--min-size", 20,
           "--max-size", 90, "--weight", 1.5, "--alternative", "less", "--precision", 1)
)
expect_identical(preranked(ranks, sets, refine = FALSE, device = "opencl", quiet = TRUE)$table,
                 analysed(preranked_flags, "--no-refine", "--device", "cpu"))

unsigned <- data.frame(gene = ranks$V1, logFC = sign(ranks$V2),
                       PValue = signif(2 * pnorm(-abs(ranks$V2)), 6))
write.csv(unsigned, table_file <- file.path(tempdir(), "ranks.csv"), row.names = FALSE)
by_z <- preranked(read.csv(table_file), sets, quiet = TRUE)
expect_identical(by_z$table, analysed("preranked", "--ranks", table_file, "--sets", sets))
expect_equal(by_z$ranking[[1]][ranks$V1], setNames(ranks$V2, ranks$V1), tolerance = 1e-5)
expect_true(prod(by_z$table$nes[by_z$best[1:2]]) < 0)

halves <- file.path(tempdir(), c("few.gmt", "many.gmt"))
writeLines(readLines(sets)[1:20], halves[1])
writeLines(readLines(sets)[-(1:20)], halves[2])
pairs <- stats::setNames(utils::stack(read_gmt(halves[2])), c("gene", "set"))
collections <- list(halves, list(few = read_gmt(halves[1]), many = pairs),
                    c(few = halves[1], many = halves[2]))
ranked <- analysed("preranked", "--ranks", input("ranks.rnk"), "--sets", halves, "--adjust",
                   "collection")
expect_identical(sort(unique(ranked$collection)), c("few", "many"))

markers <- data.frame(cluster = ifelse(ranks$V2 > 0, 10, 2), gene = ranks$V1,
                      p_val_adj = ifelse(abs(ranks$V2) > 1.5, 0.01, 1))
marker_file <- tempfile(fileext = ".csv")
write.csv(markers, marker_file)
out <- run_program("overlap", "--genes", marker_file, "--background", input("ranks.rnk"), "--sets",
                   halves, "--adjust", "collection", "--max-padj", 0.05, "--no-report")
listed <- read.delim(file.path(out, "results.tsv"), colClasses = c(contrast = "character"))
for (column in c("expected", "odds_ratio", "pval", "padj", "log10_pval")) {
  listed[[column]] <- stored(file.path(out, "results.h5"), paste0("/results/", column))
}
for (given in collections) {
  expect_identical(preranked(ranks, given, adjust = "collection", quiet = TRUE)$table, ranked)
  expect_identical(
    overlap(markers, ranks, given, max_padj = 0.05, adjust = "collection", quiet = TRUE)$table,
    listed
  )
}

values <- read.delim(input("expression.gct"), skip = 2)
samples <- data.frame(sample = names(values)[-(1:2)], class = rep(c("A", "B"), each = 10),
                      pair = letters[1:10], age = sqrt(1:20))
sheet <- tempfile(fileext = ".csv")
write.csv(transform(samples, age = sprintf("%.17g", age)), sheet, row.names = FALSE)
expression_flags <- c("--expression", input("expression.gct"), "--sets", sets)
expect_identical(phenotype(values, samples$class, sets, quiet = TRUE)$table,
                 analysed("phenotype", expression_flags, "--classes", input("classes.cls")))
expect_identical(
  phenotype(values, samples, sets, contrast = "B:A", blocks = "pair", metric = "ttest",
            quiet = TRUE)$table,
  analysed("phenotype", expression_flags, "--classes", sheet, "--contrast", "B:A", "--blocks",
           "pair", "--metric", "ttest")
)

result <- model(values, samples, ~ age + class, sets, contrast = c("class:A:B", "age"),
                quiet = TRUE)
out <- run_program("model", expression_flags, "--samples", sheet, "--design", "~ age + class",
                   "--contrast", "class:A:B", "--contrast", "age", "--no-report")
expect_identical(result$table, program_table(out))
expect_equal(result$genes, read.delim(file.path(out, "genes.tsv")), tolerance = 1e-8)
expect_identical(result$genes$t, stored(file.path(out, "results.h5"), "/ranking/score"))

cells <- pmax(round(2 * (as.matrix(values[-(1:2)]) - 8)), 0)
rownames(cells) <- values[[1]]
cell_file <- tempfile(fileext = ".csv")
write.csv(cells, cell_file)
program_scores <- function(...) {
  file <- file.path(run_program("score", "--expression", cell_file, "--sets", sets, "--no-report",
                                ...), "scores.h5ad")
  lapply(c(score = "/X", z = "/layers/z", pval = "/layers/pval"), stored, file = file, size = 4)
}
own_scores <- function(...) {
  scores <- score(Matrix::Matrix(cells, sparse = TRUE), sets, ..., quiet = TRUE)
  lapply(scores[c("score", "z", "pval")], function(matrix) c(t(matrix)))
}
expect_identical(own_scores(), program_scores())
expect_identical(own_scores(method = "ssgsea", weight = 0.5, bins = 10, alternative = "less"),
                 program_scores("--method", "ssgsea", "--weight", 0.5, "--bins", 10,
                                "--alternative", "less"))

if (!nzchar(Sys.getenv("PERMSEA_SHARED_DIR"))) exit_file("there is no real data")
real <- function(name) file.path(Sys.getenv("PERMSEA_SHARED_DIR"), "data", name)

th1 <- read.delim(real("th1.rnk"))
reactome <- real("reactome.gmt")
expect_identical(preranked(th1, reactome, quiet = TRUE)$table[-1],
                 analysed("preranked", "--ranks", real("th1.rnk"), "--sets", reactome)[-1])

# fgsea's own scores on that list. It rounds its weights.
peer <- read.delim(real("../reference/th1_fgsea.tsv"), quote = "")
own <- fgsea(read_gmt(reactome), setNames(th1$t, th1$ID), 15, 500)
expect_identical(own$pathway, sort(peer$set, method = "radix"))
expect_true(max(abs(own$ES - peer$es[match(own$pathway, peer$set)])) < 2e-6)

counts <- read.csv(real("airway_counts.csv.gz"))
expect_identical(
  suppressWarnings(model(counts, read.csv(real("airway_samples.csv")), ~ celltype + dex,
                         real("hallmark.gmt"), chip = real("ensembl.chip.gz"), quiet = TRUE))$table,
  analysed("model", "--expression", real("airway_counts.csv.gz"), "--samples",
           real("airway_samples.csv"), "--design", "~ celltype + dex",
           "--sets", real("hallmark.gmt"), "--chip", real("ensembl.chip.gz"))
)
