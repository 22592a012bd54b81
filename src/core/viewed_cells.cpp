#include "core/viewed_cells.hpp"

#include <algorithm>
#include <numeric>

#include "permsea/error.hpp"

namespace permsea {
namespace {

class ViewedCells final : public RowSource {
 public:
  ViewedCells(const MatrixView& matrix, std::size_t genes, std::size_t cells, std::string origin)
      : matrix_(matrix), origin_(std::move(origin)), extent_{cells, genes} {
    extent_.stored = std::visit([](auto values) { return values.size(); }, matrix.values);
    std::visit([&](auto offsets, auto indices) { inspect(offsets, indices); }, matrix.offsets,
               matrix.indices);
  }

  [[nodiscard]] Extent extent() const override { return extent_; }

  void read(std::size_t first, std::size_t count, RowBlock& block) const override {
    block.clear();
    const auto read_as = [&](auto values, auto offsets, auto indices) {
      if (offsets.empty()) return read_dense(values, first, count, block);
      by_cell() ? copy_cells(values, offsets.subspan(first, count + 1), indices, block)
                : gather_cells(values, offsets, indices, first, count, block);
    };
    std::visit(read_as, matrix_.values, matrix_.offsets, matrix_.indices);
  }

 private:
  [[nodiscard]] bool by_cell() const { return matrix_.order == Order::column_major; }

  void require(bool sound, const char* cause) const {
    if (!sound)
      throw InputError(origin_ + ": " + cause, "Check the sizes and the order of its views.");
  }

  template <class Index>
  void require_below(std::span<const Index> indices, std::size_t end) const {
    using Unsigned = std::make_unsigned_t<Index>;
    Unsigned outside = 0;
    for (const Unsigned index : indices) outside |= index >= static_cast<Unsigned>(end) ? 1 : 0;
    require(outside == 0, "an index of the sparse matrix is out of range");
  }

  void inspect(auto offsets, auto indices) {
    if (offsets.empty()) {
      return require(extent_.stored == extent_.rows * extent_.columns && indices.empty(),
                     "its values do not fill its rows and columns");
    }
    require(offsets.size() == (by_cell() ? extent_.rows : extent_.columns) + 1 &&
                offsets.front() == 0 && std::is_sorted(offsets.begin(), offsets.end()) &&
                std::size_t(offsets.back()) == extent_.stored && indices.size() == extent_.stored,
            "the offsets of the sparse matrix do not fit its shape and values");
    if (by_cell()) return;
    require_below(indices, extent_.rows);
    for (std::size_t gene = 0; gene < extent_.columns && ascends_; ++gene)
      ascends_ =
          std::is_sorted(indices.begin() + offsets[gene], indices.begin() + offsets[gene + 1]);
    // Each read visits every gene, and without an order every value.
    extent_.stride = ascends_ ? 512 : 4096;
  }

  template <class Value>
  void read_dense(std::span<const Value> values, std::size_t first, std::size_t count,
                  RowBlock& block) const {
    for (std::size_t cell = first; cell < first + count; ++cell) {
      block.add_dense_row(&values[by_cell() ? cell * extent_.columns : cell], extent_.columns,
                          by_cell() ? 1 : extent_.rows);
    }
  }

  template <class Value>
  void copy_cells(std::span<const Value> values, auto offsets, auto indices,
                  RowBlock& block) const {
    block.offsets.assign(offsets.begin(), offsets.end());
    for (std::uint64_t& offset : block.offsets) offset -= offsets.front();
    indices = indices.subspan(offsets.front(), block.offsets.back());
    values = values.subspan(offsets.front(), block.offsets.back());
    require_below(indices, extent_.columns);
    block.columns.assign(indices.begin(), indices.end());
    block.values<Value>().assign(values.begin(), values.end());
  }

  template <class Value>
  void gather_cells(std::span<const Value> values, auto offsets, auto indices, std::size_t first,
                    std::size_t count, RowBlock& block) const {
    const auto for_each_entry = [&](auto visit) {
      for (std::size_t gene = 0; gene < extent_.columns; ++gene) {
        const auto* at = indices.data() + offsets[gene];
        const auto* const end = indices.data() + offsets[gene + 1];
        if (ascends_) at = std::lower_bound(at, end, std::int64_t(first));
        for (; at != end; ++at) {
          const std::size_t cell = *at - first;
          if (cell < count) visit(cell, gene, values[at - indices.data()]);
          if (cell >= count && ascends_) break;
        }
      }
    };
    block.offsets.assign(count + 1, 0);
    for_each_entry([&](std::size_t cell, std::size_t, Value) { ++block.offsets[cell + 1]; });
    std::partial_sum(block.offsets.begin(), block.offsets.end(), block.offsets.begin());
    block.columns.resize(block.offsets.back());
    block.values<Value>().resize(block.offsets.back());
    std::vector<std::uint64_t> next = block.offsets;
    for_each_entry([&](std::size_t cell, std::size_t gene, Value value) {
      block.columns[next[cell]] = static_cast<std::int32_t>(gene);
      block.values<Value>()[next[cell]++] = value;
    });
  }

  MatrixView matrix_;
  std::string origin_;
  Extent extent_;
  bool ascends_ = true;  ///< Each gene's cells are in order.
};

}  // namespace

std::unique_ptr<RowSource> viewed_cells(const MatrixView& matrix, std::size_t genes,
                                        std::size_t cells, const std::string& origin) {
  return std::make_unique<ViewedCells>(matrix, genes, cells, origin);
}

}  // namespace permsea
