#include "io/h5ad.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/limits.hpp"
#include "io/hdf5/h5_node.hpp"

namespace permsea::io {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t values_per_read = std::size_t{1} << 20;

std::vector<double> column_of_numbers(const H5Node& node) {
  if (!node.is_column()) throw node.error("is not a column of numbers");
  if (node.shape()[0] > limits::rows.most) throw node.error("is too long for a column");
  return node.numbers(0, node.shape()[0]);
}

Names decoded(const H5Node& codes, const H5Node& categories) {
  const Names names = categories.texts();
  Names cells;
  for (const double code : column_of_numbers(codes)) {
    if (!(code < names.size())) throw codes.error("has a code with no category");
    cells.push_back(code < 0 ? "" : names[static_cast<std::size_t>(code)]);
  }
  return cells;
}

/// A column of a data frame, in any of AnnData's encodings; nothing if `name` is something else.
std::optional<SheetColumn> column_of(const H5Node& frame, const std::string& name) {
  if (!frame.has(name)) return std::nullopt;
  const H5Node node = frame[name];
  SheetColumn column = {name, {}, SheetColumn::Holds::classes, {}};
  if (node.has("codes")) {
    const H5Node categories = node["categories"];
    column.cells =
        decoded(node["codes"], categories.has("values") ? categories["values"] : categories);
    return column;
  }
  if (frame.has("__categories") && frame["__categories"].has(name)) {  // AnnData 0.7
    column.cells = decoded(node, frame["__categories"][name]);
    return column;
  }
  column.holds = SheetColumn::Holds::unknown;
  if (node.has("mask")) {
    column.cells = node["values"].texts();
    const std::vector<double> mask = node["mask"].numbers(0, column.cells.size());
    for (std::size_t i = 0; i < std::min(mask.size(), column.cells.size()); ++i) {
      if (mask[i] != 0) column.cells[i].clear();
    }
    return column;
  }
  if (!node.is_column()) return std::nullopt;
  column.cells = node.texts();
  return column;
}

Names index_of(const H5Node& frame) {
  auto index = column_of(frame, frame.text_attribute("_index"));
  if (!index || index->cells.empty()) throw frame.error("has no index of names");
  return std::move(index->cells);
}

Names gene_names(const H5Node& var, const std::string& id_column, const std::string& file) {
  if (id_column.empty()) return index_of(var);
  if (auto column = column_of(var, id_column)) return std::move(column->cells);
  throw InputError(fmt::format("{}: --id-column {} is not a column of var", file, id_column),
                   fmt::format("Choose from: {}.", examples(var.children())));
}

void read_dense(const H5Node& x, Matrix& matrix) {
  const std::size_t samples = matrix.samples.size();
  const std::size_t genes = matrix.ids.size();
  if (x.shape() != std::vector{samples, genes})
    throw x.error("does not have the shape of obs by var");
  matrix.values.resize(samples * genes);
  // Several samples at once, so that each visit to a gene's row fills whole cache lines.
  const std::size_t step = std::max<std::size_t>(values_per_read / genes, 32);
  for (std::size_t first = 0; first < samples; first += step) {
    const std::size_t count = std::min(step, samples - first);
    const std::vector<double> block = x.numbers(first, count);
    for (std::size_t gene = 0; gene < genes; ++gene) {
      for (std::size_t i = 0; i < count; ++i)
        matrix.values[gene * samples + first + i] = block[i * genes + gene];
    }
  }
}

void read_sparse(const H5Node& x, Matrix& matrix) {
  const std::string format =
      x.text_attribute("encoding-type") + x.text_attribute("h5sparse_format");
  const bool by_sample = format.starts_with("csr");
  if (!by_sample && !format.starts_with("csc")) throw x.error("is neither dense, CSR nor CSC");
  const std::size_t samples = matrix.samples.size();
  const std::size_t genes = matrix.ids.size();
  const std::vector<double> starts = column_of_numbers(x["indptr"]);
  const H5Node indices = x["indices"];
  const H5Node data = x["data"];
  const auto is_offset = [](double start) { return start >= 0 && start <= limits::values.most; };
  if (starts.size() != (by_sample ? samples : genes) + 1 || starts[0] != 0 ||
      !std::ranges::all_of(starts, is_offset) || !std::ranges::is_sorted(starts) ||
      !indices.is_column() || !data.is_column()) {
    throw x.error("does not have the shape of obs by var");
  }
  matrix.values.resize(samples * genes);
  const auto stored = static_cast<std::size_t>(starts.back());
  std::size_t line = 0;
  for (std::size_t first = 0; first < stored; first += values_per_read) {
    const std::size_t count = std::min(values_per_read, stored - first);
    const std::vector<double> places = indices.numbers(first, count);
    const std::vector<double> values = data.numbers(first, count);
    for (std::size_t i = 0; i < count; ++i) {
      while (starts[line + 1] <= first + i) ++line;
      if (!(places[i] >= 0 && places[i] < (by_sample ? genes : samples)))
        throw indices.error("points outside the matrix");
      const auto place = static_cast<std::size_t>(places[i]);
      matrix.values[by_sample ? place * samples + line : line * samples + place] += values[i];
    }
  }
}

}  // namespace

Matrix read_h5ad(const ByteStream& bytes, const InputOptions& input, const Options& /*options*/,
                 Notices& /*notices*/) {
  const std::string& id_column = input.id_column;
  const std::string& file = bytes.name();
  if (bytes.known_size() == 0 || file == standard_input) {
    throw InputError(file + ": an .h5ad file cannot be read from a pipe or through gzip",
                     "Give the path of the unpacked file.");
  }
  const H5Node root(file);
  if (!root.has("obs") || !root.has("var") || !root.has("X")) {
    throw InputError(file + ": this is an HDF5 file, but not AnnData with X, obs and var",
                     "Export the matrix as CSV, or write it with adata.write_h5ad(path).");
  }
  const H5Node obs = root["obs"];
  Matrix matrix = {gene_names(root["var"], id_column, file), index_of(obs), {}, {file, {}}};
  if (matrix.ids.empty()) throw root.error("has no genes");
  limits::columns.check(matrix.samples.size(), file);
  limits::values.check(matrix.samples.size() * matrix.ids.size(), file);
  for (const std::string& name : obs.children()) {
    auto column = name == obs.text_attribute("_index") ? std::nullopt : column_of(obs, name);
    if (!column) continue;
    if (column->cells.size() != matrix.samples.size())
      throw obs[name].error("is not as long as the index");
    matrix.annotations.columns.push_back(std::move(*column));
  }
  const H5Node x = root["X"];
  x.is_group() ? read_sparse(x, matrix) : read_dense(x, matrix);
  return matrix;
}

}  // namespace permsea::io
