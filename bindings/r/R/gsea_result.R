# A result as the class that clusterProfiler returns, and that enrichplot draws.

gsea_class <- function() {
  for (package in c("enrichit", "DOSE")) {
    if (is.null(methods::getClassDef("gseaResult"))) requireNamespace(package, quietly = TRUE)
  }
  class <- methods::getClassDef("gseaResult")
  if (is.null(class)) {
    refuse("the class gseaResult is not defined",
           "Install Bioconductor's DOSE package, with BiocManager::install(\"DOSE\").")
  }
  class
}

# clusterProfiler counts a peak's position from 1, and a trough's as Broad does. It lists core
# genes from the top.
gsea_columns <- function(table, leading_edges, gene_count) {
  is_down <- table$es < 0
  rank <- table$rank_at_max + !is_down
  tags <- lengths(leading_edges) / table$size
  share <- rank / gene_count
  signal <- tags * (1 - share) * gene_count / (gene_count - table$size)
  leading_edges[is_down] <- lapply(leading_edges[is_down], rev)
  data.frame(
    ID = table$set, Description = table$set, setSize = table$size, enrichmentScore = table$es,
    NES = table$nes, pvalue = table$pval, p.adjust = table$padj, qvalue = table$fdr, rank = rank,
    leading_edge = sprintf("tags=%.0f%%, list=%.0f%%, signal=%.0f%%", 100 * tags, 100 * share,
                           100 * signal),
    core_enrichment = vapply(leading_edges, paste, "", collapse = "/"), row.names = table$set
  )
}

as_gsea_result <- function(result, contrast = NULL, max_padj = 1) {
  if (!inherits(result, "permsea_result")) {
    refuse(paste("`result` is", described(result)),
           "Give what preranked(), phenotype() or model() returned.")
  }
  names <- result$contrasts$name
  if (is.null(contrast) && length(names) == 1) contrast <- names
  if (!is_one(contrast, is.character) || !contrast %in% names) {
    refuse_option("contrast", contrast, sprintf("Choose one of: %s.", examples(names, 30)))
  }
  check_number(max_padj, "max_padj")
  rows <- result$table$contrast == contrast & result$table$padj <= max_padj
  ranking <- result$ranking[[contrast]]
  options <- result$options
  methods::new(
    gsea_class(),
    result = gsea_columns(result$table[rows, ], result$leading_edges[rows], length(ranking)),
    organism = "UNKNOWN", setType = "UNKNOWN", keytype = "UNKNOWN", readable = FALSE,
    geneSets = result$sets, geneList = ranking,
    params = list(pvalueCutoff = max_padj, nPerm = options$permutations, pAdjustMethod = "BH",
                  exponent = options$weight, minGSSize = options$min_size,
                  maxGSSize = options$max_size)
  )
}
