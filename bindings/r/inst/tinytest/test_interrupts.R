source("data.R", local = TRUE)
endless <- function() preranked(ranks, sets, permutations = 1e15, device = "cpu", threads = 1)
thread_count <- function() length(list.files("/proc/self/task"))
before <- table_of(preranked, ranks, sets)
threads <- thread_count()

# A run that would take years shows progress, ends at Ctrl-C, and leaves nothing running.
log <- tempfile()
file.create(log)
once_shown <- "(for i in $(seq 600); do [ -s '%s' ] && break; sleep 0.1; done; kill -INT %d)"
system(sprintf(once_shown, log, Sys.getpid()), wait = FALSE)
old <- options(permsea.progress = TRUE)
capture.output(file = log, type = "message", {
  outcome <- tryCatch(endless(), interrupt = function(condition) "interrupted")
})
options(old)
expect_identical(outcome, "interrupted")
expect_true(any(grepl("]   0%", readLines(log, warn = FALSE), fixed = TRUE)))
Sys.sleep(0.1)
expect_identical(thread_count(), threads)

# So does an error that R raises meanwhile.
setTimeLimit(elapsed = 0.3, transient = TRUE)
outcome <- tryCatch(endless(), error = conditionMessage)
setTimeLimit()
expect_true(grepl("time limit", outcome))
expect_identical(table_of(preranked, ranks, sets), before)

forked <- parallel::mclapply(1:2, function(i) table_of(preranked, ranks, sets), mc.cores = 2)
expect_identical(forked, list(before, before))
