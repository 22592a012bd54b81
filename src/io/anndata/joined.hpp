// Several tables of cells as one.
#pragma once

#include "io/anndata/cell_table.hpp"

namespace permsea::io {

/// The cells of each in turn, with the genes and the columns of obs that all of them have. A column
/// "file" tells them apart, and ends the cells' names if those repeat. One table is left as it is.
[[nodiscard]] CellTable joined(std::vector<CellTable> tables, Notices& notices);

}  // namespace permsea::io
