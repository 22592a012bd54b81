# usage: taskset -c 0 Rscript scripts/bench_r.R DATA [REPEATS]
#
# Times the R package beside fgsea, if that is installed, on one core. DATA is the folder that
# holds human.rnk and gobp.gmt.gz. Also prints the cost of a small call, and the memory of the
# process over 1,000 of them.
args <- commandArgs(trailingOnly = TRUE)
if (!length(args) %in% 1:2) stop("usage: Rscript scripts/bench_r.R DATA [REPEATS]")
repeats <- if (length(args) == 2) as.integer(args[2]) else 3

table <- read.delim(file.path(args[1], "human.rnk"), header = FALSE, quote = "")
ranks <- setNames(table[[2]], table[[1]])
sets <- permsea::read_gmt(file.path(args[1], "gobp.gmt.gz"))

cpu_seconds <- function(call) sum(system.time(suppressWarnings(call))[1:2])

compare <- function(label, ...) {
  arguments <- list(sets, ranks, ...)
  calls <- list(permsea = function() do.call(permsea::fgsea, c(arguments, device = "cpu")))
  if (requireNamespace("fgsea", quietly = TRUE)) {
    serial <- BiocParallel::SerialParam()
    calls$fgsea <- function() do.call(fgsea::fgsea, c(arguments, BPPARAM = serial))
  }
  seconds <- rbind(sapply(seq_len(repeats), function(seed) {
    vapply(calls, function(call) {
      set.seed(seed)
      cpu_seconds(call())
    }, 0)
  }))
  medians <- apply(seconds, 1, median)
  cat(sprintf("%s: %s", label, paste(sprintf("%s %.2f s", names(calls), medians), collapse = ", ")),
      if (length(calls) == 2) sprintf("(%.1f times)", medians[2] / medians[1]), "\n")
}

resident_mb <- function() {
  gc()
  as.numeric(gsub("\\D", "", grep("^VmRSS", readLines("/proc/self/status"), value = TRUE))) / 1024
}

set.seed(1)
few_ranks <- setNames(rnorm(1000), paste0("gene", 1:1000))
few_sets <- setNames(lapply(15:34, sample, x = names(few_ranks)), 1:20)
small_calls <- function(count) {
  for (i in seq_len(count)) permsea::preranked(few_ranks, few_sets, seed = i, quiet = TRUE)
}
small_calls(100)
before <- resident_mb()
seconds <- system.time(small_calls(1000))
cat(sprintf("1,000 genes and 20 sets: %.1f ms a call, %.1f ms of CPU\n", seconds[["elapsed"]],
            sum(seconds[1:2])))
cat(sprintf("Resident memory: %.1f MB before those 1,000 calls, %.1f MB after\n", before,
            resident_mb()))

invisible(loadNamespace("data.table"))
if (requireNamespace("fgsea", quietly = TRUE)) cat("fgsea", format(packageVersion("fgsea")), "\n")
compare("Sets of 15 to 500 genes", minSize = 15, maxSize = 500)
compare("Sets of any size")
