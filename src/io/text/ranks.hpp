// Ranked lists: RNK, one column of genes, and tables of results with one list or many.
#pragma once

#include <filesystem>

#include "core/tables.hpp"
#include "io/text/text_file.hpp"
#include "io/text/vocabulary.hpp"

namespace permsea::io {

/// Notes the columns that it takes. `known` holds the identifiers of the sets, or of the chip.
/// Many lists are turned over in the folder `scratch`, as TurnedTable describes.
[[nodiscard]] RankTable read_ranks(TextFile& file, const Vocabulary& known, unsigned threads,
                                   const std::filesystem::path& scratch = {});

}  // namespace permsea::io
