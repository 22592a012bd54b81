// Ranked lists: RNK, one column of genes, and the tables of DESeq2, limma, edgeR and Seurat.
#pragma once

#include "core/tables.hpp"
#include "io/input_options.hpp"
#include "io/text/layout.hpp"
#include "io/text/text_file.hpp"

namespace permsea::io {

/// Follows `options.score_column`, `.score` and `.all_columns`, and notes the columns it takes.
[[nodiscard]] RankTable read_ranks(TextFile& file, const InputOptions& options,
                                   const GeneColumn& genes, unsigned threads);

}  // namespace permsea::io
