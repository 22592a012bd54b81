# Gene sets: a named list, a data frame of sets and genes, or GMT files.

check_file <- function(path, subject) {
  if (!file.exists(path) || dir.exists(path)) {
    refuse(sprintf("%s: there is no file %s", subject, path),
           sprintf("A string is taken for a path, from the working directory %s.", getwd()))
  }
  normalizePath(path)
}

read_gmt <- function(path) {
  check_strings(path, "path")
  file <- check_file(path, "sets")
  remedy <- "Give a GMT file. Read other formats into a list or a data frame first."
  if (grepl("[.](gmx|grp|json|gaf|csv|xlsx?|rds|rdata)([.]gz)?$", path, ignore.case = TRUE)) {
    refuse(paste0(path, ": its name is not that of a GMT file"), remedy)
  }
  lines <- sub("^\\xEF\\xBB\\xBF", "", readLines(file, warn = FALSE, skipNul = TRUE), perl = TRUE,
               useBytes = TRUE)
  # A comment may hold no tab, as a set's name may begin with #.
  numbers <- grep("^\\s*$|^#[^\t]*$", lines, invert = TRUE, perl = TRUE, useBytes = TRUE)
  if (length(numbers) == 0) refuse(paste0(path, ": it holds no gene set"), remedy)
  short <- numbers[!grepl("\t", lines[numbers], fixed = TRUE, useBytes = TRUE)]
  if (length(short) > 0) refuse(sprintf("%s:%d: the line has no tab", path, short[1]), remedy)

  lines <- gsub("^ +| +(?=\t|$)|(?<=\t) +", "", as_text(lines[numbers], path), perl = TRUE)
  cells <- strsplit(lines, "\t", fixed = TRUE)
  if (all(lengths(cells) <= 2)) {
    refuse(paste0(path, ": no line has a name, a description and genes"), remedy)
  }
  sets <- lapply(cells, `[`, -(1:2))
  if (mean(vapply(cells, `[`, "", 2) %in% setdiff(unlist(sets), c("", "na", "NA"))) > 0.25) {
    warn("no-descriptions", path, "the second cell of each line is taken for a gene, as many are")
    sets <- lapply(cells, `[`, -1)
  }
  stats::setNames(lapply(sets, function(genes) genes[nzchar(genes)]), vapply(cells, `[`, "", 1))
}

# A list becomes what src/from_r.hpp reads. A data frame must wait for the data's genes.
open_sets <- function(sets, subject = "sets") {
  if (is_frame(sets)) return(plain_frame(sets))
  if (is.character(sets) && length(sets) > 0 && is.null(names(sets))) {
    sets <- do.call(c, lapply(sets, read_gmt))
  }
  if (!is.list(sets)) {
    refuse(sprintf("`%s` is %s", subject, described(sets)),
           "Give a named list of gene sets, a data frame of sets and genes, or a GMT file's path.")
  }
  flat_sets(sets, subject)
}

flat_sets <- function(sets, subject) {
  names <- as_text(names(sets), subject)
  if (length(names) < length(sets) || !all(nzchar(names))) {
    refuse(sprintf("%s: set %d has no name", subject, c(which(!nzchar(names)), 1)[1]),
           "Give every set a name.")
  }
  sets <- as.list(sets)
  for (i in which(!vapply(sets, is.character, NA))) {
    set <- sets[[i]]
    if (length(set) > 0 && !is.factor(set) && !is_whole_column(set)) {
      refuse(sprintf("%s: %s is %s, and not a vector of genes", subject, names[i], described(set)),
             "Give each set as a character vector of identifiers.")
    }
    sets[[i]] <- as_text(set, subject)
  }
  list(names = names, sizes = lengths(sets, use.names = FALSE),
       members = as_text(unlist(sets, use.names = FALSE), subject))
}

id_columns <- function(frame, subject) {
  usable <- vapply(frame, function(column) is_text_column(column) || is_whole_column(column), NA)
  lapply(as.list(frame)[usable], as_text, subject)
}

# All that may be a gene, in what open_sets() returned.
genes_of_sets <- function(sets) {
  if (!is.data.frame(sets)) return(sets$members)
  unlist(lapply(id_columns(sets, "sets"), unique), use.names = FALSE)
}

choose_set_column <- function(others) {
  if (length(others) == 1) return(others)
  headings <- c("gsname", "set", "geneset", "setname", "term", "pathway", "pathwayname", "name")
  chosen <- others[stats::na.omit(match(headings, plain_heading(others)))]
  if (length(chosen) == 0) {
    refuse("sets: cannot tell which column names the sets",
           sprintf("Name it with `set_column`. There are: %s.", examples(others, 30)))
  }
  chosen[1]
}

# Finishes what open_sets() began, given the data's `genes`.
close_sets <- function(sets, genes, set_column, member_column) {
  if (!is.data.frame(sets)) {
    idle_unless_frame(set_column = set_column, member_column = member_column, subject = "sets")
    return(sets)
  }
  names(sets) <- make.unique(names(sets))
  columns <- id_columns(sets, "sets")
  heading <- function(given, option) names(sets)[named_column(sets, given, option, "sets")]
  if (length(columns) < 2) {
    refuse("sets: a data frame needs a column of sets and a column of genes",
           "Give a row for each gene of each set.")
  }
  owner <- if (!is.null(set_column)) heading(set_column, "set_column")
  if (is.null(member_column)) {
    candidates <- columns[setdiff(names(columns), owner)]
    member <- names(candidates)[best_matching(candidates, genes, "member_column", "sets")]
  } else {
    member <- heading(member_column, "member_column")
  }
  if (is.null(owner)) owner <- choose_set_column(setdiff(names(columns), member))
  note("chosen-columns", "sets", "sets from ", owner, ", genes from ", member)
  owners <- as_text(sets[[owner]], "sets")
  if (!all(nzchar(owners))) {
    warn("setless-rows", "sets", "rows with no set were left out: ", examples(which(owners == "")))
  }
  owners <- factor(owners, setdiff(owners, ""))
  flat_sets(split(as_text(sets[[member]], "sets"), owners), "sets")
}

idle_unless_frame <- function(..., subject) {
  for (option in names(Filter(Negate(is.null), list(...)))) {
    warn("no-effect", "", "`", option, "` has no effect, as `", subject, "` is not a data frame")
  }
}
