# Moderated t and F are limma's, given the same correlation and weights.
library(permsea)
shared <- Sys.getenv("PERMSEA_SHARED_DIR")
if (!nzchar(shared)) exit_file("needs the real data")
read_data <- function(name) read.csv(file.path(shared, "data", name), check.names = FALSE)

# Returns the run's gene table, and limma's fit.
both <- function(study, design, fixed, contrast, change = identity, block = NULL, kept = TRUE) {
  sheet <- change(read_data(paste0(study, "_samples.csv"))[kept, ])
  sheet$FileName <- NULL
  sheet <- sheet[order(sheet[[1]], method = "radix"), ]
  table <- read_data(paste0(study, "_counts.csv.gz"))
  counts <- as.matrix(table[sheet[[1]]])
  rownames(counts) <- paste0("g", seq_len(nrow(counts)))
  counts <- counts[rowMeans(counts) > 20, ]
  values <- edgeR::cpm(edgeR::calcNormFactors(edgeR::DGEList(counts)), log = TRUE)
  result <- model(values, sheet, design, list(one = rownames(values)[1:50]), contrast = contrast,
                  values = "log", permutations = 200, refine = FALSE, quiet = TRUE)
  stored <- function(name) drop(rhdf5::h5read(file.path(folder, "results.h5"), name))
  save_run(result, folder <- tempfile(), report = FALSE)
  fit <- limma::lmFit(values, model.matrix(fixed, sheet),
                      block = if (!is.null(block)) sheet[[block]],
                      correlation = stored("contrasts/correlation"),
                      weights = stored("contrasts/sample_weights"))
  list(genes = result$genes[match(rownames(values), result$genes$gene), ], fit = fit,
       notices = result$notices$text, correlation = stored("contrasts/correlation"))
}

# The largest relative difference, of the statistic and of the log of its p-value.
gap <- function(run, columns) {
  table <- limma::topTable(limma::eBayes(run$fit, trend = TRUE), columns, Inf, sort.by = "none")
  statistic <- if (length(columns) > 1) "F" else "t"
  theirs <- c(table[[statistic]], log(table$P.Value))
  max(abs(c(run$genes[[statistic]], log(run$genes$pval)) - theirs) / pmax(abs(theirs), 1))
}

with_days <- function(sheet) cbind(sheet, day = as.numeric(sub("Day", "", sheet$time)))
# Whole pairs need only fixed effects. With most of them broken, both kinds of comparison count.
broken <- both("prostate", ~ prepost + (1 | replicate), ~ prepost, "prepost:Pre:Post",
               block = "replicate", kept = -c(1, 2, 10, 11))
expect_true(any(grepl("both between and within", broken$notices, fixed = TRUE)))
gaps <- c(
  gap(both("flu", ~ sex + time, ~ sex + time, "any(time)"), 3:4),
  gap(both("flu", ~ sex * time, ~ sex * time, "any(sex:time)"), 5:6),
  gap(both("flu", ~ sex + ns(day, 2), ~ sex + splines::ns(day, 2), "any(day)", with_days), 3:4),
  gap(both("mammary", ~ CellType * Status, ~ CellType * Status, "any(CellType:Status)"), 5:6),
  gap(both("mammary", ~ CellType * Status, ~ 0 + CellType + CellType:Status,
           "Status:pregnant:lactate@CellType=luminal"), 4),
  gap(both("prostate", ~ prepost + (1 | replicate), ~ replicate + prepost, "prepost:Pre:Post"), 8),
  gap(broken, 2)
)
expect_true(all(gaps < 1e-4), info = toString(signif(gaps, 2)))
