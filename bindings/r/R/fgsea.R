# preranked(), with the arguments and the columns of the fgsea package.
# nolint start: object_name_linter.

fgsea <- function(pathways, stats, minSize = 1, maxSize = length(stats) - 1, gseaParam = 1, ...) {
  method <- if ("nperm" %in% names(list(...))) fgseaSimple else fgseaMultilevel
  method(pathways = pathways, stats = stats, minSize = minSize, maxSize = maxSize,
         gseaParam = gseaParam, ...)
}

fgseaMultilevel <- function(pathways, stats, sampleSize = 101, minSize = 1,
                            maxSize = length(stats) - 1, eps = 0,
                            scoreType = c("std", "pos", "neg"), nproc = 0, gseaParam = 1,
                            BPPARAM = NULL, nPermSimple = 10000, absEps = NULL, device = "auto",
                            allow = NULL) {
  eps <- min(check_number(if (is.null(absEps)) eps else absEps, "eps"), 1)
  if (check_whole(sampleSize, "sampleSize") < 3) warn("sample-size", "", "`sampleSize` raised to 3")
  # The error of fgsea's estimate falls with the root of its sample size.
  precision <- 0.5 * sqrt(101 / max(sampleSize, 3))
  rows <- fgsea_rows(pathways, stats, minSize, maxSize, match.arg(scoreType), gseaParam,
                     permutations = check_whole(nPermSimple, "nPermSimple", 1),
                     precision = max(precision, 0.01), threads = fgsea_threads(nproc, BPPARAM),
                     device = device, allow = allow)
  floored <- rows$pval < eps
  if (any(floored)) {
    warn("p-below-eps", "", counted(sum(floored), "p-value"), " below `eps` raised to ", eps,
         "; with `eps = 0` they are given in full, at no cost")
    rows$pval[floored] <- eps
    rows$log2err[floored] <- NA
    rows$padj <- stats::p.adjust(rows$pval, "BH")
  }
  columns <- c("pathway", "pval", "padj", "log2err", "ES", "NES", "size", "leadingEdge")
  by_name <- order(rows$pathway, rows$position, method = "radix")
  data.table::setDT(lapply(rows[columns], `[`, by_name))[]
}

fgseaSimple <- function(pathways, stats, nperm, minSize = 1, maxSize = length(stats) - 1,
                        scoreType = c("std", "pos", "neg"), nproc = 0, gseaParam = 1,
                        BPPARAM = NULL, device = "auto", allow = NULL) {
  rows <- fgsea_rows(pathways, stats, minSize, maxSize, match.arg(scoreType), gseaParam,
                     permutations = check_whole(nperm, "nperm", 1), refine = FALSE,
                     threads = fgsea_threads(nproc, BPPARAM), device = device, allow = allow)
  columns <- c("pathway", "pval", "padj", "ES", "NES", "nMoreExtreme", "size", "leadingEdge")
  data.table::setDT(lapply(rows[columns], `[`, order(rows$position)))[]
}
# nolint end

fgsea_threads <- function(nproc, workers) {
  if (is.null(workers)) check_whole(nproc, "nproc") else BiocParallel::bpnworkers(workers)
}

# fgsea refuses these, where preranked() would leave out or merge genes.
check_fgsea_input <- function(pathways, stats) {
  if (!is.list(pathways) || is.data.frame(pathways)) {
    refuse(paste("`pathways` is", described(pathways)), "Give a list of vectors of genes.")
  }
  if (!is_scores(stats)) {
    refuse("`stats` is not a numeric vector with names", "Make it with setNames(scores, genes).")
  }
  ids <- as_text(names(stats), "stats")
  remedy <- "Remove those genes, or use permsea::preranked(), which has a rule for them."
  if (!all(nzchar(ids))) {
    refuse(paste("stats: a name is empty or NA, at", examples(which(!nzchar(ids)))), remedy)
  }
  if (anyDuplicated(ids)) {
    refuse(paste("stats: names are duplicated:", examples(unique(ids[duplicated(ids)]))), remedy)
  }
  if (!all(is.finite(stats))) {
    refuse(paste("stats: not all values are finite:", examples(ids[!is.finite(stats)])), remedy)
  }
  ids
}

# Evaluates `result`, with its errors and warnings worded for fgsea's arguments.
with_fgsea_terms <- function(result, permutations_argument) {
  terms <- c("`min_size" = "`minSize", "`max_size" = "`maxSize", "`weight" = "`gseaParam",
             "`precision" = "`sampleSize", "`threads" = "`nproc",
             "`permutations" = paste0("`", permutations_argument),
             "`alternative = \"greater\"" = "`scoreType = \"pos\"",
             "`alternative = \"less\"" = "`scoreType = \"neg\"",
             ", or choose another column with `score_column`" = "",
             ", or map the data's with `chip`" = "")
  reworded <- function(text) sub("^ranks\\b", "stats", replaced(text, terms))
  withCallingHandlers(
    result,
    permsea_warning = function(notice) {
      warn(notice$code, reworded(notice$subject), reworded(notice$text))
      invokeRestart("muffleWarning")
    },
    permsea_error = function(error) {
      error$message <- reworded(error$message)
      stop(error)
    }
  )
}

# All of fgsea's columns, as a list, and each row's `position` among the pathways.
fgsea_rows <- function(pathways, stats, min_size, max_size, score_type, weight, ...) {
  ids <- check_fgsea_input(pathways, stats)
  min_size <- max(ceiling(check_number(min_size, "minSize")), 1)
  max_size <- min(floor(check_number(max_size, "maxSize")), length(ids) - 1)
  # fgsea allows pathways without a name, or with the same one.
  names <- if (is.null(names(pathways))) as.character(seq_along(pathways)) else names(pathways)
  keys <- make.unique(gsub("^$|[[:cntrl:]]", " ", as_text(names, "pathways")))
  pathways <- stats::setNames(as.list(pathways), keys)

  result <- NULL
  if (has_testable_set(pathways, ids, min_size, max_size)) {
    result <- with_fgsea_terms(preranked(
      stats, pathways, seed = sample.int(1e9, 1), min_size = min_size, max_size = max_size,
      weight = check_number(weight, "gseaParam"), match = "exact", quiet = TRUE,
      alternative = c(std = "two-sided", pos = "greater", neg = "less")[[score_type]], ...
    ), if ("precision" %in% ...names()) "nPermSimple" else "nperm")
  } else if (length(pathways) > 0) {
    warn("nothing-tested", "", "no pathway has from `minSize = ", min_size, "` to `maxSize = ",
         max_size, "` genes among the names of `stats` (", examples(ids, 3), ")")
  }
  table <- result$table
  position <- match(table$set, keys)
  list(position = position, pathway = names[position], pval = as.double(table$pval),
       padj = as.double(table$padj), log2err = as.double(table$pval_log2err),
       ES = as.double(table$es), NES = as.double(table$nes),
       nMoreExtreme = as.double(table$n_extreme), size = as.integer(table$size),
       leadingEdge = as.list(unname(result$leading_edges)))
}

# The library refuses to test nothing, where fgsea returns no rows.
has_testable_set <- function(pathways, ids, min_size, max_size) {
  fits <- function(sets) {
    flat <- flat_sets(sets, "pathways")
    genes <- match(flat$members, ids)
    owners <- rep(seq_along(sets), flat$sizes)
    sizes <- tabulate(owners[!is.na(genes) & !duplicated(owners * (length(ids) + 1) + genes)])
    any(sizes >= min_size & sizes <= max_size)
  }
  # The first few nearly always settle it.
  fits(utils::head(pathways, 100)) || fits(pathways)
}
