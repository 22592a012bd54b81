#include "io/h5ad.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <vector>

#include "core/limits.hpp"
#include "io/h5ad_frame.hpp"
#include "io/h5ad_matrix.hpp"
#include "io/h5ad_pseudobulk.hpp"

namespace permsea::io {
namespace {

constexpr const char* write_again =
    "Write it again with AnnData 0.7 or later: adata.write_h5ad(path, compression=\"gzip\").";

// A matrix that `layer` can choose.
struct Layer {
  std::string name;
  std::string path;
  std::string var = "/var";
};

// The first of a name is the one that is meant.
std::vector<Layer> layers_of(const H5Reader& file) {
  std::vector<Layer> layers;
  if (file.has("/X")) layers.push_back({"X", "/X"});
  if (file.has_group("/layers")) {
    for (const auto& name : file.children("/layers")) layers.push_back({name, "/layers/" + name});
  }
  if (file.has("/raw/X")) {
    layers.push_back({file.has("/layers/raw") ? "raw.X" : "raw", "/raw/X", "/raw/var"});
  }
  return layers;
}

// What else there is to choose than `chosen`.
std::string advice(const std::vector<Layer>& layers, const std::string& chosen) {
  Names others;
  for (const Layer& layer : layers) {
    if (layer.name != chosen) others.push_back(layer.name);
  }
  return others.empty()
             ? "The file has no other matrix for `layer` to choose."
             : fmt::format("Choose a matrix with `layer`, from: {}.", fmt::join(others, ", "));
}

Names gene_names(const H5Reader& file, const std::string& var, const std::string& id_column,
                 const std::string& origin) {
  const auto column =
      id_column.empty() ? index_of(file, var) : FrameColumn::find(file, var, id_column);
  if (!column) {
    throw InputError(
        fmt::format("{}: --id-column {} is not a column of {}", origin, id_column, var.substr(1)),
        fmt::format("Choose from: {}.", examples(file.children(var))));
  }
  if (column->size() == 0) throw file.error(var, "has no genes");
  return column->cells({0, column->size()});
}

void read_cells(const CellMatrix& x, Matrix& matrix) {
  if (x.cells > limits::columns.most || x.cells * x.genes > limits::values.most) {
    throw InputError(fmt::format("{}: {} by {} are too many to hold as samples", matrix.origin,
                                 counted(x.cells, "row"), counted(x.genes, "gene")),
                     "If the rows are cells, sum them by sample with `pseudobulk`.");
  }
  const RowRange all = {0, x.cells};
  matrix.samples = index_of(x.file, "/obs").cells(all);
  for (const FrameColumn& column : columns_of(x.file, "/obs")) {
    matrix.annotations.columns.push_back(column.with_cells(column.cells(all)));
  }
  // Made once the scan has found the shape sound, so that a lie about it allocates nothing.
  const auto allocate = [&] { matrix.values.resize(x.cells * x.genes); };
  x.scan([&](std::span<const MatrixEntry> entries) {
    allocate();
    for (const auto& [cell, gene, value] : entries) matrix.values[gene * x.cells + cell] += value;
  });
  allocate();
}

}  // namespace

void require_seekable(const ByteStream& bytes) {
  if (bytes.known_size() > 0 && bytes.name() != standard_input) return;
  throw InputError(
      bytes.name() +
          ": an .h5ad file cannot be read from a pipe or through gzip, nor any other HDF5",
      "Give the path of the unpacked file.");
}

AnnDataMatrix choose_matrix(const H5Reader& file, const std::string& origin,
                            const InputOptions& input, Notices& notices) {
  const auto layers = layers_of(file);
  if (!file.has("/obs") || !file.has("/var") || layers.empty()) {
    throw InputError(origin + ": this is an HDF5 file, but not AnnData with X, obs and var",
                     "Export the matrix as CSV, or write it with adata.write_h5ad(path).");
  }
  const std::string wanted = input.layer.empty() ? "X" : input.layer;
  const auto layer = std::ranges::find(layers, wanted, &Layer::name);
  if (layer == layers.end()) {
    throw InputError(fmt::format("{}: there is no matrix \"{}\"", origin, wanted),
                     advice(layers, wanted));
  }
  if (layers.size() > 1) {
    notices.note("layer", origin,
                 fmt::format("reading {}. {}", layer->path.substr(1), advice(layers, wanted)));
  }

  GeneColumns var = {{"its index", gene_names(file, layer->var, input.id_column, origin)}};
  for (const std::string& name : file.children(layer->var)) {
    const auto column = FrameColumn::find(file, layer->var, name);
    if (column && column->size() == var[0].second.size() &&
        column->with_cells({}).holds == SheetColumn::Holds::classes)
      var.emplace_back(name, column->cells({0, column->size()}));
  }
  return {layer->path, std::move(var), advice(layers, wanted)};
}

Matrix read_h5ad(const ByteStream& bytes, const InputOptions& input, const Options& options,
                 const Vocabulary& known, Notices& notices) {
  const std::string& origin = bytes.name();
  require_seekable(bytes);
  const H5Reader file(origin, write_again);
  AnnDataMatrix chosen = choose_matrix(file, origin, input, notices);
  Matrix matrix;
  matrix.origin = matrix.annotations.origin = origin;
  matrix.ids = best_gene_names({origin, input, notices}, chosen.var, known);
  const CellMatrix x = {file, chosen.path, index_of(file, "/obs").size(), matrix.ids.size()};
  if (input.pseudobulk.empty()) {
    read_cells(x, matrix);
  } else {
    sum_cells(cell_table(x), input.pseudobulk, options, chosen.advice, matrix, notices);
  }
  return matrix;
}

Names read_h5ad_genes(const ByteStream& bytes, const InputOptions& input, Notices& notices) {
  require_seekable(bytes);
  return choose_matrix(H5Reader(bytes.name(), write_again), bytes.name(), input, notices)
      .var[0]
      .second;
}

}  // namespace permsea::io
