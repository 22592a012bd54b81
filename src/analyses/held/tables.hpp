// A caller's tables, read by the rules for files. Each function throws InputError.
#pragma once

#include "analyses/held/arrays.hpp"
#include "io/anndata/cell_table.hpp"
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

/// `given` and `cells` must outlive it.
[[nodiscard]] io::CellTable cell_table(const held::Table& given, const held::Cells& cells,
                                       const io::Origin& origin, const io::Vocabulary& known);

}  // namespace permsea::analyses
