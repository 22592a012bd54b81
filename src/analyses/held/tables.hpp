// A caller's tables, read by the rules for files. Each function throws InputError.
#pragma once

#include "analyses/held/arrays.hpp"
#include "io/text/origin.hpp"
#include "io/text/vocabulary.hpp"

namespace permsea::analyses {

[[nodiscard]] RankTable rank_table(held::Table given);

/// A table's matrix without its values.
struct Outline {
  Matrix matrix;
  bool turned = false;  ///< The table has a row for each sample.
};

/// Finds the genes and the samples, and takes their names from `given`.
[[nodiscard]] Outline outline_of(held::Table& given, const io::Origin& origin,
                                 const io::Vocabulary& known);

[[nodiscard]] Matrix matrix_of_table(held::Table given, const io::Origin& origin,
                                     const io::Vocabulary& known);

/// Its cells are summed, if the options ask for that.
[[nodiscard]] Matrix matrix_of_cells(held::Table given, const held::Cells& cells,
                                     const io::Origin& origin, const io::Vocabulary& known,
                                     const Options& options, Notices& notices);

}  // namespace permsea::analyses
