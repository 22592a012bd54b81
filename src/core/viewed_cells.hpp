// A matrix in memory, in any layout, read some cells at a time.
#pragma once

#include <memory>
#include <string>

#include "core/sparse_rows.hpp"
#include "permsea/data.hpp"

namespace permsea {

/// A source with a row for each cell, which is a column of `matrix`. The arrays must outlive it.
/// This and its reads throw InputError, which begins with `origin`, if they do not fit the shape.
[[nodiscard]] std::unique_ptr<RowSource> viewed_cells(const MatrixView& matrix, std::size_t genes,
                                                      std::size_t cells, const std::string& origin);

}  // namespace permsea
