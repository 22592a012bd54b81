#include "io/anndata/open.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <vector>

#include "io/anndata/frame.hpp"
#include "io/anndata/matrix.hpp"
#include "io/arrays/zarr.hpp"
#include "io/hdf5/h5_reader.hpp"
#include "io/rows/stored_rows.hpp"

namespace permsea::io {
namespace {

constexpr const char* write_again =
    "Copy it again, or write it with AnnData 0.7 or later: adata.write_h5ad(path, "
    "compression=\"gzip\").";

// A matrix that `layer` can choose.
struct Layer {
  std::string name;
  std::string path;
  std::string var = "/var";
};

// The first of a name is the one that is meant.
std::vector<Layer> layers_of(const ArrayFile& file) {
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

Names gene_names(const ArrayFile& file, const std::string& var, const std::string& id_column,
                 const std::string& origin) {
  const auto column = id_column.empty() ? index_of(file, var) : find_column(file, var, id_column);
  if (!column) {
    throw InputError(
        fmt::format("{}: `id_column={}` is not a column of {}", origin, id_column, var.substr(1)),
        fmt::format("Choose from: {}.", examples(file.children(var))));
  }
  if (column->size == 0) throw file.error(var, "has no genes");
  return column->whole();
}

}  // namespace

std::shared_ptr<const ArrayFile> open_arrays(const std::string& path) {
  if (is_zarr(path)) return open_zarr(path, write_again);
  return std::make_shared<H5Reader>(path, write_again);
}

std::shared_ptr<const ArrayFile> open_arrays(const ByteStream& bytes) {
  if (is_zarr(bytes.name()) || (bytes.known_size() > 0 && bytes.name() != standard_input))
    return open_arrays(bytes.name());
  throw InputError(
      bytes.name() +
          ": an .h5ad file cannot be read from a pipe or through gzip, nor any other HDF5",
      "Give the path of the unpacked file.");
}

CellTable open_anndata(const std::shared_ptr<const ArrayFile>& opened, const InputOptions& input,
                       const Vocabulary& known, Notices& notices) {
  const ArrayFile& file = *opened;
  const std::string& origin = file.name();
  const auto layers = layers_of(file);
  if (!file.has("/obs") || !file.has("/var") || layers.empty()) {
    throw InputError(origin + ": this is an HDF5 file or Zarr, but not AnnData with X, obs and var",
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
    const auto column = find_column(file, layer->var, name);
    if (column && column->size == var[0].second.size() &&
        column->holds == SheetColumn::Holds::classes)
      var.emplace_back(name, column->whole());
  }
  const FrameColumn index = index_of(file, "/obs");
  CellTable table;
  table.origin = origin;
  table.name = layer->path.substr(1);
  table.advice = advice(layers, wanted);
  table.cells = index.size;
  const std::size_t raw_genes = file.has("/raw/X") ? index_of(file, "/raw/var").size : 0;
  table.genes = choose_genes({origin, input, notices}, var, known, raw_genes, table.advice);
  table.names = index.cells;
  table.obs = [opened] { return columns_of(*opened, "/obs"); };
  const CellMatrix x = {file, layer->path, table.cells, table.genes.ids.size()};
  table.scan = std::bind_front(&CellMatrix::scan, x);
  table.rows = [x](const std::filesystem::path& scratch) {
    return stored_rows(x.file, x.path, x.cells, x.genes, scratch);
  };
  return table;
}

}  // namespace permsea::io
