#include "held_cells.hpp"

#include <algorithm>

#include "core/require.hpp"
#include "core/viewed_cells.hpp"

namespace permsea::python {
namespace {

/// Whether the array is a plain run of such numbers.
template <class Number>
bool holds(const Array& array) {
  return array.reader == read_numbers<Number> && (array.row_step == 1 || array.rows < 2);
}

template <class Narrow, class Wide, class View>
View view_of(const Array& array) {
  if (holds<Narrow>(array)) return std::span(static_cast<const Narrow*>(array.data), array.rows);
  PERMSEA_REQUIRE(holds<Wide>(array));
  return std::span(static_cast<const Wide*>(array.data), array.rows);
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
  ConvertedCells(const HeldMatrix& matrix, bool turned) : matrix_(matrix), turned_(turned) {}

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
  void read_sparse(const Sparse& sparse, std::size_t first, std::size_t count,
                   RowBlock& block) const {
    require_sound_sparse(sparse.offsets.rows == matrix_.columns + 1);
    const std::vector<double> starts = sparse.offsets.part(first, count + 1);
    require_sound_sparse(starts.front() >= 0 && std::ranges::is_sorted(starts) &&
                         starts.back() <=
                             double(std::min(sparse.values.rows, sparse.indices.rows)));
    for (const double start : std::span(starts).subspan(1))
      block.offsets.push_back(std::uint64_t(start - starts.front()));
    const std::vector<double> genes =
        sparse.indices.part(std::size_t(starts.front()), block.offsets.back());
    require_sound_sparse(std::ranges::all_of(
        genes, [&](double gene) { return gene >= 0 && gene < double(matrix_.rows); }));
    block.columns.assign(genes.begin(), genes.end());
    block.doubles = sparse.values.part(std::size_t(starts.front()), genes.size());
  }

  /// A turned matrix, and one of several panels, has a panel for each column.
  void read_dense(std::size_t first, std::size_t count, RowBlock& block) const {
    const std::size_t genes = extent().columns;
    std::vector<double> values(count * genes);
    for (std::size_t gene = 0; gene < genes && turned_; ++gene) {
      const Array& panel = matrix_.panels.at(gene);
      panel.reader(panel.data, std::int64_t(first) * panel.row_step, panel.row_step,
                   std::span(values).subspan(gene * count, count));
    }
    for (std::size_t cell = 0; cell < count && !turned_; ++cell) {
      const bool is_whole = matrix_.panels.size() == 1;
      const Array& panel = matrix_.panels.at(is_whole ? 0 : first + cell);
      panel.reader(panel.data, is_whole ? std::int64_t(first + cell) * panel.column_step : 0,
                   panel.row_step, std::span(values).subspan(cell * genes, genes));
    }
    for (std::size_t cell = 0; cell < count; ++cell)
      block.add_dense_row(&values[turned_ ? cell : cell * genes], genes, turned_ ? count : 1);
  }

  const HeldMatrix& matrix_;
  bool turned_;
};

}  // namespace

std::unique_ptr<RowSource> held_cells(const HeldMatrix& matrix, bool turned) {
  if (!matrix.sparse) return std::make_unique<ConvertedCells>(matrix, turned);
  const auto& [values, indices, offsets, by_gene] = *matrix.sparse;
  if (!by_gene && !holds<float>(values) && !holds<double>(values))
    return std::make_unique<ConvertedCells>(matrix, false);
  const MatrixView view = {view_of<float, double, MatrixView::Numbers>(values),
                           by_gene ? Order::row_major : Order::column_major,
                           view_of<std::int32_t, std::int64_t, MatrixView::Indices>(offsets),
                           view_of<std::int32_t, std::int64_t, MatrixView::Indices>(indices)};
  return viewed_cells(view, matrix.rows, matrix.columns, "expression");
}

}  // namespace permsea::python
