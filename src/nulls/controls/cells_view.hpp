// A block of cells, wherever its arrays are kept.
#pragma once

#include <span>

#include "core/arithmetic.hpp"
#include "core/sparse_rows.hpp"

namespace permsea::nulls {

/// As RowBlock, with a cell for a row and a feature for a column.
struct CellsView {
  u64 first = 0;  ///< The number of its first cell in the whole matrix.
  std::span<const u64> offsets;
  std::span<const i32> features;
  std::span<const float> singles;
  std::span<const double> doubles;

  [[nodiscard]] std::size_t cells() const { return offsets.size() - 1; }

  /// Calls use(features, values) for one cell.
  template <class Use>
  void visit(std::size_t cell, Use use) const {
    const auto own = [&](auto all) {
      return all.subspan(offsets[cell], offsets[cell + 1] - offsets[cell]);
    };
    doubles.empty() ? use(own(features), own(singles)) : use(own(features), own(doubles));
  }
};

[[nodiscard]] inline CellsView view_of(u64 first, const RowBlock& block) {
  return {first, block.offsets, block.columns, block.singles, block.doubles};
}

}  // namespace permsea::nulls
