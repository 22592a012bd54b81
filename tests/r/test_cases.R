# The awkward inputs give the program's outcome, as files and as data frames.
library(permsea)
shared <- Sys.getenv("PERMSEA_SHARED_DIR")
if (!nzchar(shared)) exit_file("there is no real data")
roles <- list(preranked = c("ranks", "sets"), phenotype = c("expression", "classes", "sets"))

as_frame <- function(file) {
  separator <- c(csv = ",", tsv = "\t")[tools::file_ext(file)]
  is_table <- !is.na(separator) && !basename(dirname(file)) %in% c("geo-series-matrix", "sets-gaf")
  if (!is_table) return(file)
  read.table(file, TRUE, separator, "\"", comment.char = "#", check.names = FALSE)
}

numbers_of <- function(result) result$table[c("set", "size", "es", "pval")]

of_program <- function(mode, files) {
  out <- tempfile()
  flags <- c(rbind(paste0("--", names(files)), shQuote(files)), "--min-size 5 --permutations 100")
  status <- system2(Sys.getenv("PERMSEA"), c(mode, flags, "--no-report --quiet --out", out),
                    stderr = FALSE)
  if (status == 0) numbers_of(load_run(out)) else "refused"
}

of_package <- function(mode, inputs) {
  arguments <- c(inputs, min_size = 5, permutations = 100, quiet = TRUE)
  tryCatch(numbers_of(suppressWarnings(do.call(mode, arguments))),
           permsea_input_error = function(error) "refused")
}

for (kind in c("cases", "tool-cases")) {
  cases <- read.delim(file.path(shared, kind, "expected.tsv"), quote = "")
  cases <- unique(cases[c("case", "mode")])
  expect_true(nrow(cases) > 20)
  for (i in seq_len(nrow(cases))) {
    mode <- cases$mode[i]
    found <- c(list.files(file.path(shared, kind, cases$case[i]), full.names = TRUE),
               list.files(file.path(shared, "cases/base"), full.names = TRUE))
    files <- found[match(roles[[mode]], tools::file_path_sans_ext(basename(found)))]
    names(files) <- roles[[mode]]
    expected <- of_program(mode, files)
    expect_identical(of_package(mode, as.list(files)), expected, info = cases$case[i])
    # R may read the last digit of a number in another way.
    expect_equal(of_package(mode, lapply(files, as_frame)), expected, info = cases$case[i])
  }
}
