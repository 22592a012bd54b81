#include "io/anndata/matrix.hpp"

#include <algorithm>
#include <vector>

namespace permsea::io {
namespace {

using Visit = std::function<void(std::span<const MatrixEntry>)>;

constexpr const char* wrong_shape = "does not have the shape of obs by var";

// In tiles of whole chunks, so that none is unpacked twice.
void scan_dense(const CellMatrix& x, const Visit& visit) {
  const ArrayLayout& layout = x.file.layout(x.path);
  if (layout.shape != std::vector{x.cells, x.genes}) throw x.file.error(x.path, wrong_shape);
  const auto chunk = layout.chunk.empty() ? std::vector<std::size_t>{1, x.genes} : layout.chunk;
  const auto chunks_that_fit = [&](std::size_t values) {
    return std::max<std::size_t>(x.values_per_read / values, 1);
  };
  const std::size_t width = std::min(x.genes, chunk[1] * chunks_that_fit(chunk[0] * chunk[1]));
  const std::size_t height = chunk[0] * chunks_that_fit(chunk[0] * width);
  std::vector<MatrixEntry> entries;
  for (std::size_t top = 0; top < x.cells; top += height) {
    const RowRange rows = {top, std::min(height, x.cells - top)};
    for (std::size_t left = 0; left < x.genes; left += width) {
      const RowRange columns = {left, std::min(width, x.genes - left)};
      const auto tile = x.file.numbers<double>(x.path, rows, columns);
      entries.clear();
      const double* value = tile.data();
      for (std::uint32_t cell = top; cell < top + rows.count; ++cell) {
        for (std::uint32_t gene = left; gene < left + columns.count; ++gene, ++value) {
          if (*value != 0) entries.push_back({cell, gene, *value});
        }
      }
      visit(entries);
    }
  }
}

// A line is a cell of a CSR matrix, or a gene of a CSC matrix.
void scan_sparse(const CellMatrix& x, const Visit& visit) {
  const bool by_cell = !is_stored_by_column(x.file, x.path);
  const std::size_t lines = by_cell ? x.cells : x.genes;
  const std::size_t line_length = by_cell ? x.genes : x.cells;
  const std::string indptr = x.path + "/indptr";
  const std::string indices = x.path + "/indices";
  const std::string data = x.path + "/data";
  if (x.file.layout(indptr).shape != std::vector{lines + 1} ||
      x.file.layout(indices).shape.size() != 1 || x.file.layout(data).shape.size() != 1) {
    throw x.file.error(x.path, wrong_shape);
  }
  const auto starts = x.file.numbers<std::int64_t>(indptr);
  if (starts.front() != 0 || !std::ranges::is_sorted(starts)) {
    throw x.file.error(x.path, wrong_shape);
  }
  const std::size_t stored = starts.back();
  if (stored > std::min({x.file.rows(indices), x.file.rows(data), 2 * x.cells * x.genes})) {
    throw x.file.error(indptr, "points past the values that are stored");
  }

  std::vector<MatrixEntry> entries;
  std::uint32_t line = 0;
  for (std::size_t first = 0; first < stored; first += x.values_per_read) {
    const RowRange block = {first, std::min(x.values_per_read, stored - first)};
    const auto places = x.file.numbers<std::int32_t>(indices, block);
    const auto values = x.file.numbers<double>(data, block);
    entries.clear();
    for (std::size_t i = 0; i < block.count; ++i) {
      while (static_cast<std::size_t>(starts[line + 1]) <= first + i) ++line;
      const auto place = static_cast<std::uint32_t>(places[i]);
      if (place >= line_length) throw x.file.error(indices, "points outside the matrix");
      if (values[i] == 0) continue;
      entries.push_back({by_cell ? line : place, by_cell ? place : line, values[i]});
    }
    visit(entries);
  }
}

}  // namespace

bool is_stored_by_column(const ArrayFile& file, const std::string& path) {
  if (!file.has_group(path)) return false;
  for (const char* attribute : {"encoding-type", "h5sparse_format"}) {
    for (const std::string& format : file.text_attribute(attribute, path)) {
      if (format.starts_with("csr")) return false;
      if (format.starts_with("csc")) return true;
    }
  }
  throw file.error(path, "is neither dense, CSR nor CSC");
}

void CellMatrix::scan(const std::function<void(std::span<const MatrixEntry>)>& visit) const {
  file.has_group(path) ? scan_sparse(*this, visit) : scan_dense(*this, visit);
}

}  // namespace permsea::io
