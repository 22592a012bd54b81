// Python's arrays, read where they lie, whatever their type of number and their strides.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/h5ad_pseudobulk.hpp"

namespace permsea::python {

/// Of one or two dimensions. Steps count numbers, and may be negative.
struct Array {
  using Reader = void (*)(const void* data, std::int64_t first, std::int64_t step,
                          std::span<double> into);

  std::shared_ptr<void> owner;
  const void* data = nullptr;
  Reader reader = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 1;
  std::int64_t row_step = 1;
  std::int64_t column_step = 0;

  /// Rows [first, first + count) of the first column.
  [[nodiscard]] std::vector<double> part(std::size_t first, std::size_t count) const;
};

template <class Number>
void read_numbers(const void* data, std::int64_t first, std::int64_t step, std::span<double> into) {
  const Number* const numbers = static_cast<const Number*>(data) + first;
  for (std::int64_t i = 0; i < std::ssize(into); ++i) into[i] = double(numbers[i * step]);
}

/// Compressed rows or columns, as in SciPy.
struct Sparse {
  Array values;
  Array indices;
  Array offsets;
  bool by_rows = true;
};

/// Throws InputError unless `sound`.
void require_sound_sparse(bool sound);

struct HeldMatrix {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<Array> panels;  ///< Dense parts side by side, as a data frame's columns are.
  std::optional<Sparse> sparse;

  /// Gives `visit` every entry that is not zero, with its row as the gene and its column as the
  /// cell, and a row's entries in the order that they are stored in. Throws InputError if a sparse
  /// matrix is malformed.
  void scan(const io::CellTable::Visit& visit) const;
};

/// A column of a sample sheet, or of obs.
struct HeldColumn {
  std::string name;
  Array values;  ///< Numbers, or indices into `labels` with -1 for none.
  std::optional<std::vector<std::string>> labels;
  bool is_single_precision = false;
  SheetColumn::Holds holds = SheetColumn::Holds::unknown;

  /// As the column's cells would be read from an .h5ad file.
  [[nodiscard]] std::vector<std::string> cells(io::RowRange rows) const;
  [[nodiscard]] SheetColumn whole() const { return {name, cells({0, values.rows}), holds, {}}; }
};

}  // namespace permsea::python
