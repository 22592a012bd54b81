#include "analyses/held/cells.hpp"

#include <algorithm>

#include "core/require.hpp"
#include "core/viewed_cells.hpp"

namespace permsea::analyses {
namespace {

using Type = held::Array::Type;

/// Whether the array is a plain run of such numbers.
bool holds(const held::Array& array, Type type) {
  return array.type == type && (array.row_step == 1 || array.rows < 2);
}

template <class Number>
std::span<const Number> span_of(const held::Array& array) {
  return {static_cast<const Number*>(array.data), array.rows};
}

MatrixView::Numbers numbers_of(const held::Array& array) {
  if (holds(array, Type::f32)) return span_of<float>(array);
  PERMSEA_REQUIRE(holds(array, Type::f64));
  return span_of<double>(array);
}

MatrixView::Indices indices_of(const held::Array& array) {
  if (holds(array, Type::i32)) return span_of<std::int32_t>(array);
  PERMSEA_REQUIRE(holds(array, Type::i64));
  return span_of<std::int64_t>(array);
}

/// Single precision is ranked faster, and counts lose nothing by it.
void narrow_if_exact(RowBlock& block) {
  if (!std::ranges::all_of(block.doubles, [](double value) { return float(value) == value; }))
    return;
  block.singles.assign(block.doubles.begin(), block.doubles.end());
  block.doubles.clear();
}

/// For what the library's own views cannot describe: integers, strides, and separate columns.
class ConvertedCells final : public RowSource {
 public:
  ConvertedCells(const held::Matrix& matrix, bool turned) : matrix_(matrix), turned_(turned) {}

  [[nodiscard]] Extent extent() const override {
    const std::size_t stored =
        matrix_.sparse ? matrix_.sparse->values.rows : matrix_.rows * matrix_.columns;
    return turned_ ? Extent{matrix_.rows, matrix_.columns, stored}
                   : Extent{matrix_.columns, matrix_.rows, stored};
  }

  void read(std::size_t first, std::size_t count, RowBlock& block) const override {
    block.clear();
    if (matrix_.sparse) {
      read_sparse(*matrix_.sparse, first, count, block);
    } else {
      constexpr std::size_t together = 64;
      for (std::size_t done = 0; done < count; done += together)
        read_dense(first + done, std::min(together, count - done), block);
    }
    narrow_if_exact(block);
  }

 private:
  void read_sparse(const held::Sparse& sparse, std::size_t first, std::size_t count,
                   RowBlock& block) const {
    require_sound_sparse(sparse.offsets.rows == matrix_.columns + 1);
    const std::vector<double> starts = part_of(sparse.offsets, first, count + 1);
    require_sound_sparse(starts.front() >= 0 && std::ranges::is_sorted(starts) &&
                         starts.back() <=
                             double(std::min(sparse.values.rows, sparse.indices.rows)));
    for (const double start : std::span(starts).subspan(1))
      block.offsets.push_back(std::uint64_t(start - starts.front()));
    const std::vector<double> genes =
        part_of(sparse.indices, std::size_t(starts.front()), block.offsets.back());
    require_sound_sparse(std::ranges::all_of(
        genes, [&](double gene) { return gene >= 0 && gene < double(matrix_.rows); }));
    block.columns.assign(genes.begin(), genes.end());
    block.doubles = part_of(sparse.values, std::size_t(starts.front()), genes.size());
  }

  /// Fills `into` with a column's numbers, from the row `first`.
  void read_column(std::size_t column, std::size_t first, std::span<double> into) const {
    // If there are several panels, each is one column.
    const bool is_whole = matrix_.panels.size() == 1;
    const held::Array& panel = matrix_.panels.at(is_whole ? 0 : column);
    const std::int64_t start = is_whole ? std::int64_t(column) * panel.column_step : 0;
    read_numbers(panel, start + std::int64_t(first) * panel.row_step, panel.row_step, into);
  }

  void read_dense(std::size_t first, std::size_t count, RowBlock& block) const {
    const std::size_t genes = extent().columns;
    std::vector<double> values(count * genes);
    for (std::size_t gene = 0; gene < genes && turned_; ++gene)
      read_column(gene, first, std::span(values).subspan(gene * count, count));
    for (std::size_t cell = 0; cell < count && !turned_; ++cell)
      read_column(first + cell, 0, std::span(values).subspan(cell * genes, genes));
    for (std::size_t cell = 0; cell < count; ++cell)
      block.add_dense_row(&values[turned_ ? cell : cell * genes], genes, turned_ ? count : 1);
  }

  const held::Matrix& matrix_;
  bool turned_;
};

class StreamedCells final : public RowSource {
 public:
  StreamedCells(const held::Matrix& matrix, const held::Stream& stream)
      : extent_{matrix.columns, matrix.rows, stream.stored}, stream_(stream) {}

  [[nodiscard]] Extent extent() const override { return extent_; }

  void read(std::size_t first, std::size_t count, RowBlock& block) const override {
    const held::Matrix part = stream_.fetch(first, count);
    held_cells(part, false)->read(0, count, block);
  }

 private:
  Extent extent_;
  const held::Stream& stream_;
};

}  // namespace

std::unique_ptr<RowSource> held_cells(const held::Matrix& matrix, bool turned) {
  if (matrix.stream) return std::make_unique<StreamedCells>(matrix, *matrix.stream);
  if (!matrix.sparse) return std::make_unique<ConvertedCells>(matrix, turned);
  const auto& [values, indices, offsets, by_gene] = *matrix.sparse;
  if (!by_gene && !holds(values, Type::f32) && !holds(values, Type::f64))
    return std::make_unique<ConvertedCells>(matrix, false);
  const MatrixView view = {numbers_of(values), by_gene ? Order::row_major : Order::column_major,
                           indices_of(offsets), indices_of(indices)};
  return viewed_cells(view, matrix.rows, matrix.columns, "expression");
}

}  // namespace permsea::analyses
