source("data.R", local = TRUE)
same <- function(result) result[setdiff(names(result), c("record", "notices"))]

# A result is the same from memory, from its folder, and after saveRDS().
result <- run(model, counts, samples, ~ donor + condition, sets, keep_null = 5)
folder <- save_run(result, tempfile())
expect_true(all(c("report.html", "genes.tsv") %in% list.files(folder)))
expect_identical(same(load_run(folder)), same(result))
expect_error(save_run(result, folder), "overwrite = TRUE", class = "permsea_input_error")
saveRDS(result, stored <- tempfile())
expect_identical(same(load_run(save_run(readRDS(stored), tempfile()))), same(result))
loaded <- load_run(folder)
save_run(run(preranked, ranks, sets), folder, overwrite = TRUE)
expect_error(save_run(loaded, tempfile()), "has changed")

found <- overlap(genes[c(1:12, 200:220)], genes, sets, quiet = TRUE)
expect_identical(same(load_run(save_run(found, tempfile()))), same(found))

# Figures and exports.
figure <- tempfile(fileext = ".pdf")
plot(result, "bar", file = figure)
expect_identical(readChar(figure, 4), "%PDF")
plot(readRDS(stored), set = "up", file = figure <- tempfile(fileext = ".svg"))
expect_true(any(grepl(">up<", readLines(figure, warn = FALSE))))
expect_identical(basename(report(found, export = "xlsx", out = tempfile())), "results.xlsx")
expect_error(report(result), "`out`")
expect_error(plot(result, "pie", file = figure), "Choose from: dot, bar")
if (requireNamespace("png", quietly = TRUE)) {
  pdf(shown <- tempfile())
  plot(result)
  dev.off()
  expect_true(any(grepl("/Subtype /Image", readLines(shown, warn = FALSE), useBytes = TRUE)))
}

# With `out`, a stopped call resumes.
long <- function(...) preranked(ranks, sets, 4e6, refine = FALSE, quiet = TRUE, device = "cpu", ...)
folder <- tempfile()
expect_error(long(out = folder, time_limit = 0.001), "checkpoint", class = "permsea_stopped")
resumed <- long(out = folder)
expect_true("resuming" %in% resumed$notices$code)
expect_identical(resumed$table, long()$table)

expect_stdout(print(run(preranked, ranks, sets, check = TRUE)), "3 sets to test")

# A screen, and the groups of scores.
lists <- ranks + matrix(rnorm(300 * 40), 300, dimnames = list(genes, paste0("drug", 1:40)))
whole <- run(preranked, lists, sets)$table
compact <- run(preranked, lists, sets, compact = TRUE, out = tempfile())$table
expect_identical(compact$pval, whole$pval[whole$padj <= 0.05])

scores <- run(score, counts, sets, max_rank = 100, bins = 5, group = "condition",
              samples = samples[16:1, ], out = folder <- tempfile())
groups <- read.delim(file.path(folder, "groups.tsv"))
expect_equal(groups$mean_score[groups$group == "drug" & groups$set == "up"],
             mean(scores$score[samples$condition == "drug", "up"]), tolerance = 1e-5)
