// A matrix that is read some rows at a time, without its zeros. A row is a cell, a sample or a
// list.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace permsea {

/// Consecutive rows in compressed sparse form. Within a row, columns may come in any order, and
/// repeats add up. Reading into a block again reuses its memory.
struct RowBlock {
  std::vector<std::uint64_t> offsets = {
      0};                             ///< Where each row starts, and then the last one's end.
  std::vector<std::int32_t> columns;  ///< Each is within the matrix.
  /// One of the two is empty: the values keep the precision that they came in.
  std::vector<float> singles;
  std::vector<double> doubles;

  template <class Value>
  [[nodiscard]] std::vector<Value>& values() {
    if constexpr (sizeof(Value) == sizeof(float)) {
      return singles;
    } else {
      return doubles;
    }
  }

  void clear() {
    offsets.assign(1, 0);
    columns.clear();
    singles.clear();
    doubles.clear();
  }

  /// Adds a row whose `width` values lie `stride` apart.
  template <class Value>
  void add_dense_row(const Value* row, std::size_t width, std::size_t stride = 1) {
    std::size_t end = columns.size();
    columns.resize(end + width);
    values<Value>().resize(end + width);
    Value* const kept = values<Value>().data();
    for (std::size_t column = 0; column < width; ++column) {
      columns[end] = static_cast<std::int32_t>(column);
      kept[end] = row[column * stride];
      end += kept[end] != 0 ? 1 : 0;
    }
    columns.resize(end);
    values<Value>().resize(end);
    offsets.push_back(end);
  }
};

/// [row][column], with the zeros filled in.
[[nodiscard]] inline std::vector<double> dense(const RowBlock& block, std::size_t width) {
  std::vector<double> values((block.offsets.size() - 1) * width);
  for (std::size_t row = 0; row + 1 < block.offsets.size(); ++row) {
    for (std::uint64_t i = block.offsets[row]; i < block.offsets[row + 1]; ++i) {
      values[row * width + block.columns[i]] +=
          block.doubles.empty() ? block.singles[i] : block.doubles[i];
    }
  }
  return values;
}

/// A cell shows a few thousand of its `genes`, and a bulk sample most of those that are measured.
[[nodiscard]] inline double least_shown_in_bulk(std::size_t genes) {
  return std::min(double(genes) / 2, 12'000.0);
}

class RowSource {
 public:
  struct Extent {
    std::size_t rows = 0;
    std::size_t columns = 0;
    std::uint64_t stored = 0;  ///< At most this many values are not zero.
    std::size_t stride = 1;    ///< Reading is quickest in multiples of this many rows.
  };

  virtual ~RowSource() = default;

  [[nodiscard]] virtual Extent extent() const = 0;

  /// Rows [first, first + count), in any order and from several threads at once. Throws InputError
  /// if they are damaged.
  virtual void read(std::size_t first, std::size_t count, RowBlock& block) const = 0;
};

}  // namespace permsea
