# The R examples of each page run in order, from the top of the repository, without a warning.
run_page <- function(page) {
  lines <- readLines(page)
  fences <- grep("^```", lines)
  starts <- which(lines[fences] == "```r")
  code <- lines[unlist(lapply(starts, function(i) (fences[i] + 1):(fences[i + 1] - 1)))]
  session <- new.env(parent = globalenv())
  capture.output(suppressMessages(source(exprs = parse(text = code), local = session,
                                         print.eval = TRUE)))
  session
}

here <- setwd("../..")
expect_silent(session <- run_page("docs/r.md"))
expect_silent(run_page("README.md"))
planted <- read.delim("inputs/truth.tsv")$set
setwd(here)
expect_true(session$result$table$set[1] %in% planted)
