#include "io/rows/stored_rows.hpp"

#include <algorithm>

#include "io/anndata/matrix.hpp"
#include "io/rows/row_sorter.hpp"

namespace permsea::io {
namespace {

constexpr const char* wrong_shape = "does not have a value for each pair of names";

bool holds_singles(const ArrayFile& file, const std::string& path) {
  return file.layout(path).kind == ArrayLayout::Kind::real32;
}

class DenseRows final : public RowSource {
 public:
  DenseRows(const ArrayFile& file, const std::string& path, std::size_t rows, std::size_t columns)
      : file_(file), path_(path), extent_{rows, columns, rows * columns} {
    const ArrayLayout& layout = file.layout(path);
    if (layout.shape != std::vector{rows, columns}) throw file.error(path, wrong_shape);
    if (!layout.chunk.empty()) extent_.stride = layout.chunk[0];
  }

  [[nodiscard]] Extent extent() const override { return extent_; }

  void read(std::size_t first, std::size_t count, RowBlock& block) const override {
    block.clear();
    holds_singles(file_, path_) ? add<float>(first, count, block)
                                : add<double>(first, count, block);
  }

 private:
  template <class Value>
  void add(std::size_t first, std::size_t count, RowBlock& block) const {
    const std::vector<Value> values = file_.numbers<Value>(path_, RowRange{first, count});
    for (std::size_t row = 0; row < count; ++row)
      block.add_dense_row(&values[row * extent_.columns], extent_.columns);
  }

  const ArrayFile& file_;
  std::string path_;
  Extent extent_;
};

class CompressedRows final : public RowSource {
 public:
  CompressedRows(const ArrayFile& file, const std::string& path, std::size_t rows,
                 std::size_t columns)
      : file_(file),
        indptr_(path + "/indptr"),
        indices_(path + "/indices"),
        data_(path + "/data"),
        extent_{rows, columns} {
    if (file.layout(indptr_).shape != std::vector{rows + 1} ||
        file.layout(indices_).shape.size() != 1 || file.layout(data_).shape.size() != 1 ||
        start_of(0) != 0) {
      throw file.error(path, wrong_shape);
    }
    extent_.stored = start_of(rows);
    if (extent_.stored > std::min(file.rows(indices_), file.rows(data_)))
      throw file.error(indptr_, "points past the values that are stored");
    // The chunks at the ends of a read are unpacked twice, so a read should span several.
    if (const auto& chunk = file.layout(data_).chunk; !chunk.empty())
      extent_.stride = std::clamp<std::size_t>(4 * chunk[0] * rows / (extent_.stored + 1), 1, 2048);
  }

  [[nodiscard]] Extent extent() const override { return extent_; }

  void read(std::size_t first, std::size_t count, RowBlock& block) const override {
    file_.read_into(indptr_, {first, count + 1}, block.offsets);
    if (!std::ranges::is_sorted(block.offsets) || block.offsets.back() > extent_.stored)
      throw file_.error(indptr_, "is not in ascending order");
    const RowRange stored = {block.offsets.front(), block.offsets.back() - block.offsets.front()};
    for (std::uint64_t& offset : block.offsets) offset -= stored.first;

    file_.read_into(indices_, stored, block.columns);
    std::uint32_t outside = 0;
    const auto width = static_cast<std::uint32_t>(extent_.columns);
    for (const std::uint32_t column : block.columns) outside |= column >= width ? 1 : 0;
    if (outside != 0) throw file_.error(indices_, "points outside the matrix");
    holds_singles(file_, data_) ? file_.read_into(data_, stored, block.singles)
                                : file_.read_into(data_, stored, block.doubles);
  }

 private:
  [[nodiscard]] std::uint64_t start_of(std::size_t row) const {
    return file_.numbers<std::int64_t>(indptr_, RowRange{row, 1}).front();
  }

  const ArrayFile& file_;
  std::string indptr_;
  std::string indices_;
  std::string data_;
  Extent extent_;
};

}  // namespace

std::unique_ptr<RowSource> compressed_rows(const ArrayFile& file, const std::string& path,
                                           std::size_t rows, std::size_t columns) {
  return std::make_unique<CompressedRows>(file, path, rows, columns);
}

std::unique_ptr<RowSource> stored_rows(const ArrayFile& file, const std::string& path,
                                       std::size_t rows, std::size_t columns,
                                       const std::filesystem::path& scratch) {
  if (!file.has_group(path)) return std::make_unique<DenseRows>(file, path, rows, columns);
  if (!is_stored_by_column(file, path)) return compressed_rows(file, path, rows, columns);
  RowSorter sorter({rows, columns, file.rows(path + "/data")}, scratch);
  CellMatrix{file, path, rows, columns}.scan([&](std::span<const MatrixEntry> entries) {
    for (const auto& [row, column, value] : entries) sorter.add(row, column, value);
  });
  return std::move(sorter).finish();
}

}  // namespace permsea::io
