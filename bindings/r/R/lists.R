# The lists and the background of overlap(): vectors of genes, or the genes of a table.

padj_headings <- c("padj", "adjpval", "fdr", "pvaladj", "pvalsadj", "padjust", "adjp", "adjpvalue",
                   "pvalueadj", "padjusted", "adjustedpvalue", "adjustedp", "fdrpvalue", "qvalue",
                   "qval")

# A p-value above this is not significant by any usual rule.
clearly_insignificant <- 0.1

# The heading of the first column of numbers that has one of `headings`, or NA.
headed <- function(columns, headings) {
  names <- as.character(names(Filter(is_number_column, columns)))
  names[order(match(plain_heading(names), headings), na.last = NA)][1]
}

significance_heading <- function(columns) {
  headed(columns, c(padj_headings, "pvalue", "pval", "pvals", "p"))
}

# A table of results of any package's class becomes a data frame. Anything else is left alone.
as_results <- function(value) {
  if (inherits(value, c("TopTags", "DGELRT", "DGEExact"))) {
    value <- if (is.null(value$genes)) value$table else cbind(value$genes, value$table)
  }
  if (is_frame(value)) plain_frame(value) else value
}

names_of_genes <- function(value, subject) {
  if (is.logical(value) && !is.null(names(value))) value <- names(value)[value %in% TRUE]
  is_ids <- is_whole_column(value) && (is.null(names(value)) || !anyDuplicated(value))
  if (length(value) > 0 && !is_text_column(value) && !is_ids) {
    refuse(sprintf("`%s` is %s, and not a vector of genes", subject, described(value)),
           "Give identifiers, such as names(scores)[padj < 0.05].")
  }
  if (is_one(value, is.character) && grepl("/|[.](txt|csv|tsv|xlsx|gz)$", value)) {
    refuse(sprintf("`%s` seems to be the path %s", subject, value),
           "Read the file first, with readLines() or read.csv().")
  }
  as_text(value, subject)
}

treat_untested <- function(ids, is_untested, reason, drop_untested) {
  share <- paste(with_commas(sum(is_untested)), "of", counted(length(ids), "row"))
  if (drop_untested) {
    note("untested-genes", "background", share, " left out, having ", reason)
    return(ids[!is_untested])
  }
  if (mean(is_untested) > 0.1) {
    warn("untested-genes", "background", share, " have ", reason, ". Those genes could hardly ",
         "have been chosen, so p-values may be too small; `drop_untested = TRUE` leaves them out")
  }
  ids
}

background_ids <- function(background, known, column, drop_untested) {
  background <- as_results(background)
  undetected <- function(ids, values) {
    # A sparse matrix has its own rowSums(), in a package that may not be attached.
    sums <- if (is_sparse(values)) Matrix::rowSums else rowSums
    treat_untested(ids, sums(values != 0, na.rm = TRUE) == 0, "only zeros or missing values",
                   drop_untested)
  }
  if (is.data.frame(background)) {
    taken <- take_ids(background, column, known, "background")
    p <- significance_heading(taken$rest)
    if (!is.na(p)) {
      return(treat_untested(taken$ids, is.na(taken$rest[[p]]), paste("no", p), drop_untested))
    }
    numbers <- Filter(is_number_column, taken$rest)
    if (length(numbers) > 1) return(undetected(taken$ids, do.call(cbind, numbers)))
    ids <- taken$ids
  } else if (length(dim(background)) == 2) {
    if (is.null(rownames(background))) {
      refuse("background: the rows have no names", "Set rownames() to the genes.")
    }
    ids <- as_text(rownames(background), "background")
    values <- if (inherits(background, "DGEList")) background$counts else background
    if (is.matrix(values) || is_sparse(values)) return(undetected(ids, values))
  } else {
    ids <- names_of_genes(background, "background")
  }
  if (drop_untested) {
    warn("no-effect", "", "`drop_untested` has no effect, as `background` is no table or matrix")
  }
  ids
}

# For each option that is given: the headings of its column, and which values pass.
row_rules <- function(max_padj, min_logfc, direction) {
  if (!is.null(direction) && !isTRUE(direction %in% c("up", "down"))) {
    refuse_option("direction", direction, "Choose from: up, down.")
  }
  Filter(Negate(is.null), list(
    max_padj = if (!is.null(max_padj)) {
      list(headings = padj_headings, passes = function(p) p <= check_number(max_padj, "max_padj"))
    },
    min_logfc = if (!is.null(min_logfc)) {
      list(headings = fold_change_headings,
           passes = function(change) abs(change) >= check_number(min_logfc, "min_logfc"))
    },
    direction = if (!is.null(direction)) {
      list(headings = fold_change_headings,
           passes = function(change) if (direction == "up") change > 0 else change < 0)
    }
  ))
}

chosen_rows <- function(columns, count, rules) {
  kept <- rep(TRUE, count)
  for (option in names(rules)) {
    heading <- headed(columns, rules[[option]]$headings)
    if (is.na(heading)) {
      refuse(sprintf("genes: `%s` finds no column to choose by", option),
             sprintf("Pass a table with a column headed %s, or leave the option out.",
                     if (option == "max_padj") "padj" else "logFC"))
    }
    kept <- kept & rules[[option]]$passes(columns[[heading]]) %in% TRUE
  }
  if (length(rules) > 0) {
    note("chosen-rows", "genes", with_commas(sum(kept)), " of ", counted(count, "row"), " kept")
  }
  kept
}

# `columns` has only the rows that were kept.
doubt_rows <- function(columns, rules, has_several_lists) {
  p <- significance_heading(columns)
  if (!is.na(p) && is.null(rules$max_padj)) {
    unchosen <- is.na(columns[[p]]) | columns[[p]] > clearly_insignificant
    if (4 * sum(unchosen) > length(unchosen)) {
      warn("unfiltered-table", "genes", "every row counts as a chosen gene, but ",
           with_commas(sum(unchosen)), " of ", with_commas(length(unchosen)), " have a ", p,
           " above ", clearly_insignificant, " or none. Keep the significant ones, as with ",
           "`max_padj = 0.05`, or test the whole table with permsea::preranked()")
    }
  }
  change <- headed(columns, fold_change_headings)
  if (!is.na(change) && all(c(-1, 1) %in% sign(columns[[change]]))) {
    tell <- if (has_several_lists) warn else note
    tell("both-directions", "genes", "rows with a positive and with a negative fold change are ",
         "tested together; `direction = \"up\"` keeps only the first")
  }
}

# The headings of the columns that part a long table into lists.
parting_headings <- function(frame, others, list_column) {
  if (identical(list_column, "none")) return(character())
  if (!is.null(list_column)) {
    place_of <- function(name) named_column(frame, name, "list_column", "genes")
    return(names(frame)[vapply(list_column, place_of, 0)])
  }
  pattern <- "cluster|module|leiden|louvain|^(group|contrast|comparison|celltype|ident|list)$"
  parts <- function(name) {
    column <- others[[name]]
    (is_text_column(column) || is_whole_column(column)) &&
      (plain_heading(name) == "cluster" || 2 * length(unique(column)) <= length(column))
  }
  Filter(parts, names(others)[grepl(pattern, plain_heading(names(others)))])
}

has_list_in_each_column <- function(frame, known) {
  holds_genes <- function(column) {
    cells <- setdiff(if (is_text_column(column)) as_text(column, "genes"), "")
    isTRUE(mean(folded(cells) %in% known) > 0.5)
  }
  known <- folded(known)
  matched <- vapply(frame, holds_genes, NA)
  has_gene_column <- any(plain_heading(names(frame)) %in%
                           c("gene", "symbol", "genesymbol", "genename"))
  sum(matched) > 1 && !has_gene_column && !identical(frame[matched][[1]], frame[matched][[2]])
}

lists_of_frame <- function(frame, known, id_column, list_column, rules) {
  taken <- take_ids(frame, id_column, known, "genes")
  kept <- chosen_rows(taken$rest, nrow(frame), rules)
  parting <- parting_headings(frame, taken$rest, list_column)
  doubt_rows(lapply(Filter(is_number_column, taken$rest), `[`, kept), rules, length(parting) > 0)
  if (length(parting) == 0) return(list(genes = taken$ids[kept]))
  note("chosen-columns", "genes", "one list for each ", examples(parting))
  labels <- do.call(paste, c(unname(lapply(frame[parting], function(column) {
    sub("^$", "NA", as_text(column, "genes"))
  })), sep = "_"))
  # Clusters are often numbered, and 2 comes before 10.
  names <- unique(labels)
  digits <- ifelse(grepl("^[0-9]+$", names), nchar(names), Inf)
  names <- names[order(digits, names, method = "radix")]
  split(taken$ids[kept], factor(labels, names)[kept])
}

# Returns what flat_sets() does.
gene_lists <- function(genes, known, id_column, list_column, rules) {
  genes <- as_results(genes)
  is_wide <- is.data.frame(genes) && is.null(c(id_column, list_column)) &&
    has_list_in_each_column(genes, known)
  if (is.data.frame(genes) && !is_wide) {
    return(flat_sets(lists_of_frame(genes, known, id_column, list_column, rules), "genes"))
  }
  idle_unless_frame(id_column = id_column, list_column = list_column, subject = "genes")
  chosen_rows(list(), 0, rules)
  if (is_wide) {
    filled <- function(column) column[!column %in% c(NA, "")]
    genes <- lapply(Filter(is_text_column, as.list(genes)), filled)
    note("chosen-columns", "genes", "a list in each of its columns of text: ",
         examples(names(genes)))
  }
  if (!is.list(genes)) genes <- list(genes = genes)
  if (is.null(names(genes))) names(genes) <- seq_along(genes)
  flat_sets(lapply(genes, names_of_genes, "genes"), "genes")
}
