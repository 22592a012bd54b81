# Sorts a call's genes and sets into paths, frames and arrays. The library chooses their columns.

add_path <- function(call, role, path) {
  call$paths[[role]] <- c(call$paths[[role]], path.expand(path))
}

# `options` name its columns, perhaps by their position.
add_frame <- function(call, role, origin, frame, options = character()) {
  refuse_if_empty(frame, origin)
  columns <- as.list(frame)
  for (option in intersect(options, names(call$options))) {
    given <- call$options[[option]]
    if (is.numeric(given) && all(given %in% seq_along(frame))) {
      call$options[[option]] <- names(frame)[given]
    }
  }
  is_asked_for <- "row.names" %in% unlist(call$options[options])
  if (is_asked_for || has_named_rows(frame)) {
    heading <- if (is_asked_for) "row.names" else ""
    columns <- c(stats::setNames(list(row.names(frame)), heading), columns)
  }
  call$inputs$frames[[origin]] <- list(role = role, columns = held_frame(columns, origin))
  call$paths[[role]] <- c(call$paths[[role]], origin)
}

# Calls add(call, part, origin) for each of `parts`, and has the library call it by its name.
add_each <- function(call, parts, subject, add) {
  names <- if (is.null(names(parts))) seq_along(parts) else make.unique(names(parts))
  for (i in seq_along(parts)) {
    part <- parts[[i]]
    origin <- as_text(paste0(subject, "$", names[i]), subject)
    add(call, part, origin)
    keys <- if (is_path(part) || are_files(part)) path.expand(part) else origin
    call$inputs$names[keys] <- list(as_text(names[i], subject))
  }
}

holds_collections <- function(sets) {
  is_collection <- function(one) {
    is_frame(one) || is.list(one) && !is.null(names(one)) ||
      is_path(one) && grepl("[.](gm[tx]|grp|json|gaf|[ct]sv|txt|xlsx)([.]gz)?$", one, TRUE)
  }
  is.character(sets) || is.list(sets) && any(vapply(sets, is_collection, NA))
}

add_sets <- function(call, sets, origin = "sets") {
  if (is_frame(sets)) {
    add_frame(call, "sets", origin, plain_frame(sets), c("set_column", "member_column"))
  } else if (is.character(sets) && is.null(names(sets))) {
    add_path(call, "sets", sets)
  } else if (holds_collections(sets)) {
    if (is.null(names(sets)) || !all(nzchar(names(sets)))) {
      refuse(paste0(origin, ": a collection has no name"),
             "Name each, as in list(hallmark = \"h.all.gmt\", mine = my_sets).")
    }
    add_each(call, sets, origin, add_sets)
  } else if (is.list(sets) && length(sets) > 0) {
    call$inputs$sets[[origin]] <- flat_sets(sets, origin)
  } else {
    refuse(sprintf("`%s` is %s", origin, if (is.list(sets)) "empty" else described(sets)),
           "Give a named list of gene sets, a data frame of sets and genes, or a file's path.")
  }
}

add_chip <- function(call, chip) {
  if (is.null(chip)) return()
  if (is_path(chip)) return(add_path(call, "chip", chip))
  if (is.atomic(chip) && !is.null(names(chip))) {
    chip <- list2DF(list("Probe Set ID" = names(chip), "Gene Symbol" = unname(chip)))
  }
  if (!is_frame(chip)) {
    refuse("`chip` does not map probes to genes",
           "Give genes named by their probes, or a data frame or file with probes and then genes.")
  }
  add_frame(call, "chip", "chip", plain_frame(chip), "chip_column")
}

is_scores <- function(value) is.numeric(value) && length(dim(value)) < 2 && !is.null(names(value))

are_files <- function(value) {
  is.character(value) && length(value) > 0 && file.exists(value[1]) &&
    all(utils::file_test("-f", value))
}

add_ranks <- function(call, ranks, origin = "ranks") {
  ranks <- plain_frame(ranks)
  is_several <- is.list(ranks) && !is.object(ranks) || are_files(ranks) && !is.null(names(ranks))
  if (is_several) {
    add_each(call, ranks, origin, add_ranks)
  } else if (is_path(ranks) || are_files(ranks)) {
    add_path(call, "ranks", ranks)
  } else if (!is.data.frame(ranks)) {
    call$inputs$ranks[[origin]] <- table_of_scores(call, ranks, origin)
  } else if (is_screen(call, ranks)) {
    call$inputs$ranks[[origin]] <- held_table(ranks, list(row.names(ranks)), names(ranks), origin)
  } else {
    add_frame(call, "ranks", origin, ranks, c("id_column", "score_column", "list_column"))
  }
}

# Such a frame has no columns to choose among, and may be too large to be spelled out as text.
is_screen <- function(call, frame) {
  isTRUE(call$options$all_columns) && is.null(call$options$id_column) &&
    is.character(attr(frame, "row.names")) && all(vapply(frame, is.double, NA))
}

table_of_scores <- function(call, ranks, origin) {
  if (is_text_column(ranks)) {
    refuse(sprintf("`%s` is only names of genes", origin),
           "Give setNames(scores, genes). For chosen genes in no order, use permsea::overlap().")
  }
  for (option in intersect(c("id_column", "score_column", "list_column"), names(call$options))) {
    warn("no-effect", "", "`", option, "` has no effect, as `", origin, "` is not a data frame")
  }
  if (is_scores(ranks)) return(held_table(ranks, list(names(ranks)), origin, origin))
  if (!is.matrix(ranks) && !is_a(ranks, "Matrix")) {
    kind <- if (is.numeric(ranks)) "without names" else described(ranks)
    refuse(sprintf("`%s` is %s", origin, kind),
           paste("Give setNames(scores, genes), a matrix with a list in each column, or a table",
                 "such as results(dds) or topTable(fit, number = Inf)."))
  }
  table_of_matrix(ranks, origin)
}

names_of_genes <- function(value, subject) {
  if (is.logical(value) && !is.null(names(value))) value <- names(value)[value %in% TRUE]
  is_ids <- is_whole_column(value) && (is.null(names(value)) || !anyDuplicated(value))
  if (length(value) > 0 && !is_text_column(value) && !is_ids) {
    refuse(sprintf("`%s` is %s, and not a vector of genes", subject, described(value)),
           "Give identifiers, such as names(scores)[padj < 0.05].")
  }
  as_text(value, subject)
}

names_files <- function(value) {
  are_files(value) || is_path(value) && grepl("/|[.](txt|csv|tsv|xlsx|gz)$", value)
}

add_lists <- function(call, genes, origin = "genes") {
  genes <- plain_frame(genes)
  if (is.data.frame(genes)) {
    add_frame(call, "genes", origin, genes, c("id_column", "list_column"))
  } else if (is.list(genes)) {
    add_each(call, genes, origin, add_lists)
  } else if (names_files(genes)) {
    add_path(call, "genes", genes)
  } else {
    call$inputs$lists[[sub("^genes[$]", "", origin)]] <- names_of_genes(genes, origin)
  }
}

add_background <- function(call, background) {
  background <- plain_frame(background)
  if (names_files(background)) return(add_path(call, "background", background))
  if (!is.data.frame(background) && length(dim(background)) == 2) {
    genes <- rownames(background)
    if (is.null(genes)) refuse("background: the rows have no names", "Set rownames() to the genes.")
    values <- if (inherits(background, "DGEList")) background$counts else background
    background <- genes
    if (is.matrix(values) || is_sparse(values)) {
      # Two columns tell which genes were never seen as well as all of them do.
      seen <- (if (is_sparse(values)) Matrix::rowSums else rowSums)(values != 0, na.rm = TRUE) / 2
      background <- list2DF(list(gene = genes, a = seen, b = seen))
    }
  }
  if (is.data.frame(background)) {
    add_frame(call, "background", "background", background, "background_column")
  } else {
    call$inputs$background <- names_of_genes(background, "background")
  }
}
