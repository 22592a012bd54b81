// Ranked lists: RNK, one column of genes, and the tables of DESeq2, limma, edgeR and Seurat.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/options.hpp"
#include "input/layout.hpp"
#include "input/text_file.hpp"

namespace permsea::input {

struct RankedList {
  std::string name;
  std::size_t first_row = 0;       ///< scores[i] belongs to RankFile::ids[first_row + i].
  std::vector<double> scores;      ///< As written: NaN if missing, and perhaps infinite.
  std::optional<InputError> flaw;  ///< Why this list cannot be used, while others may.
};

struct RankFile {
  std::vector<std::string> ids;  ///< One a row, as written: some may be missing or repeated.
  std::vector<RankedList> lists;
  bool order_only = false;  ///< There were no scores; those of the list just count down to 1.
};

/// Follows `options.score_column`, `.score` and `.all_columns`, and notes the columns it takes.
[[nodiscard]] RankFile read_ranks(TextFile& file, const InputOptions& options,
                                  const GeneColumn& genes, unsigned threads);

}  // namespace permsea::input
