// Cells that are read some at a time, and the columns that describe them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/sparse_rows.hpp"

namespace permsea {

/// The cells, by the values of one column.
struct CellGroups {
  std::string column;  ///< Empty if none was asked for.
  std::vector<std::string> names;
  std::vector<std::int32_t> of_cell;  ///< -1 where the cell has no value.

  /// Without a column, every cell is in group 0.
  [[nodiscard]] std::int32_t of(std::size_t cell) const {
    return of_cell.empty() ? 0 : of_cell[cell];
  }
};

/// What `perturb` reads.
struct ScreenCells {
  std::shared_ptr<const void> storage;  ///< What `cells` reads from.
  std::unique_ptr<RowSource> cells;
  std::vector<std::uint32_t> passed_over;  ///< Features that are not genes, ascending.
  std::string advice;                      ///< What other matrices the file holds.
  CellGroups perturbation;
  CellGroups batch;
  CellGroups guide;
  CellGroups split;
  std::vector<std::string> controls;
};

}  // namespace permsea
