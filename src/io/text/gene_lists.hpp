// The lists of `overlap`: plain ones, or the genes of a table of results or of markers.
#pragma once

#include <vector>

#include "core/input_options.hpp"
#include "io/text/text_file.hpp"
#include "io/text/vocabulary.hpp"
#include "permsea/overlap.hpp"

namespace permsea::io {

/// `background` holds its identifiers. Notes the columns and rows that it takes, and doubts a
/// table that seems to hold genes that were not chosen.
[[nodiscard]] std::vector<GeneList> read_gene_lists(TextFile& file, const ListInputs& inputs,
                                                    const Vocabulary& background);

}  // namespace permsea::io
