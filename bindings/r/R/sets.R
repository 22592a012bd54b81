# Gene sets: a named list, a data frame of sets and genes, GMT files, or collections of these.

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

# As the program names them: after their files, but files of one set each are one collection.
collection_names <- function(paths, set_counts) {
  stems <- sub("(.)[.][^.]*$", "\\1", sub("[.]gz$", "", basename(paths)))
  is_shared <- stems %in% stems[duplicated(stems) & !duplicated(paths)]
  names <- ifelse(is_shared, paths, stems)
  if (sum(set_counts[!duplicated(paths)] == 1) > 1) names[set_counts == 1] <- "single sets"
  as_text(names, "sets")
}

holds_collections <- function(sets) {
  is_collection <- function(one) {
    is_frame(one) || is.list(one) && !is.null(names(one)) ||
      is_one(one, is.character) && grepl("[.]gmt([.]gz)?$", one, ignore.case = TRUE)
  }
  (is.list(sets) || is.character(sets)) && any(vapply(as.list(sets), is_collection, NA))
}

# Each of `parts` is what open_sets() returned.
collections_of <- function(parts, names) {
  structure(stats::setNames(parts, names), class = "collections")
}

# A list becomes what src/from_r.hpp reads. A data frame must wait for the data's genes.
open_sets <- function(sets, subject = "sets") {
  if (is_frame(sets)) return(plain_frame(sets))
  if (is.character(sets) && length(sets) > 0 && is.null(names(sets))) {
    files <- lapply(sets, read_gmt)
    names <- collection_names(sets, lengths(files))
    return(collections_of(lapply(files, flat_sets, subject), names))
  }
  if (holds_collections(sets)) {
    names <- as_text(names(sets), subject)
    if (length(names) < length(sets) || !all(nzchar(names))) {
      refuse(paste0(subject, ": a collection has no name"),
             "Name each, as in list(hallmark = \"h.all.gmt\", mine = my_sets).")
    }
    return(collections_of(Map(open_sets, as.list(sets), paste0(subject, "$", names)), names))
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
  if (inherits(sets, "collections")) return(unlist(lapply(sets, genes_of_sets), use.names = FALSE))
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
  if (inherits(sets, "collections")) {
    return(close_collections(sets, genes, set_column, member_column))
  }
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

close_collections <- function(parts, genes, set_column, member_column) {
  if (!any(vapply(parts, is.data.frame, NA))) {
    idle_unless_frame(set_column = set_column, member_column = member_column, subject = "sets")
  }
  flat <- lapply(parts, function(part) {
    if (!is.data.frame(part)) return(close_sets(part, genes, NULL, NULL))
    close_sets(part, genes, set_column, member_column)
  })
  list(names = gathered(flat, "names"), sizes = gathered(flat, "sizes"),
       members = gathered(flat, "members"),
       collections = rep(names(parts), lengths(lapply(flat, `[[`, "names"))))
}

idle_unless_frame <- function(..., subject) {
  for (option in names(Filter(Negate(is.null), list(...)))) {
    warn("no-effect", "", "`", option, "` has no effect, as `", subject, "` is not a data frame")
  }
}
