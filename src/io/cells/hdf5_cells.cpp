// Cells in HDF5 files: AnnData, and what Cell Ranger writes.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/bytes.hpp"
#include "core/repeated_notices.hpp"
#include "core/text.hpp"
#include "io/anndata/frame.hpp"
#include "io/anndata/joined.hpp"
#include "io/anndata/matrix.hpp"
#include "io/anndata/open.hpp"
#include "io/cells/formats.hpp"
#include "io/rows/stored_rows.hpp"

namespace permsea::io {
namespace {

namespace fs = std::filesystem;

/// A matrix that is stored by cell, and what tells its file from another of that name.
struct Address {
  std::string file;
  std::uint64_t bytes = 0;
  std::int64_t written = 0;
  std::string path;
  std::uint64_t cells = 0;
  std::uint64_t features = 0;

  bool operator==(const Address&) const = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(file, bytes, written, path, cells, features);
  }
};

Address stamped(Address address) {
  std::tie(address.bytes, address.written) = stamp_of(address.file).value_or(std::pair(0, 0));
  return address;
}

std::unique_ptr<RowSource> rows_at(const ArrayFile& file, const Address& at) {
  return file.has_group(at.path) ? compressed_rows(file, at.path, at.cells, at.features)
                                 : stored_rows(file, at.path, at.cells, at.features, {});
}

class ReopenedCells final : public RowSource {
 public:
  explicit ReopenedCells(const Address& at)
      : file_(open_arrays(at.file)), rows_(rows_at(*file_, at)) {}

  [[nodiscard]] Extent extent() const override { return rows_->extent(); }
  void read(std::size_t first, std::size_t count, RowBlock& block) const override {
    rows_->read(first, count, block);
  }

 private:
  std::shared_ptr<const ArrayFile> file_;
  std::unique_ptr<RowSource> rows_;
};

void read_in_place(const ArrayFile& file, const std::string& path, std::size_t count,
                   std::size_t features, CellInput& cells) {
  const Address address = stamped({fs::absolute(file.name()), 0, 0, path, count, features});
  cells.cells = rows_at(file, address);
  cells.address = pack(address);
}

/// /matrix in version 3, and the genome's name in version 2.
std::string cell_ranger_group(const ArrayFile& file, const CellRequest& request) {
  const std::string& origin = file.name();
  Names groups = file.children("/");
  std::erase_if(groups, [&](const std::string& name) {
    return !file.has("/" + name + "/barcodes") || !file.has("/" + name + "/indptr");
  });
  if (groups.empty()) {
    throw InputError(origin + ": this HDF5 file is neither AnnData nor a matrix of Cell Ranger's",
                     "Give an .h5ad file, or filtered_feature_bc_matrix.h5.");
  }
  const std::string& layer = request.input.layer;
  if (groups.size() == 1 && (layer.empty() || file.has("/matrix/features/genome")))
    return "/" + groups.front();
  if (std::ranges::count(groups, layer) == 1) return "/" + layer;
  throw InputError(layer.empty() ? origin + ": it has a matrix for each of several genomes"
                                 : fmt::format("{}: there is no matrix \"{}\"", origin, layer),
                   fmt::format("Choose one with `layer`, from: {}.", examples(groups)));
}

/// Version 3 holds all its genomes in one matrix, and begins each name with its genome's. Gives the
/// features of the other genomes a type that is not a gene's.
void choose_genome(const Names& genomes, const Origin& origin, Features& features) {
  NameIndex distinct;
  for (const std::string& genome : genomes) {
    if (!genome.empty()) distinct.add(genome);
  }
  const std::string& layer = origin.options().layer;
  if (distinct.size() < 2 && (layer.empty() || layer == "matrix")) return;
  if (!distinct.find(layer)) {
    throw origin.error(
        layer.empty() ? "it has several genomes" : "it has no genome " + quote(layer),
        fmt::format("Choose one with `layer`, from: {}.", examples(distinct.names())));
  }
  for (std::size_t i = 0; i < std::min(genomes.size(), features.types.size()); ++i) {
    if (!genomes[i].empty() && genomes[i] != layer) features.types[i] = "genome " + genomes[i];
    for (std::string* name : {&features.ids[i], &features.symbols[i]}) {
      if (name->starts_with(layer + '_'))
        name->erase(0, name->find_first_not_of('_', layer.size()));
    }
  }
}

Names open_cell_ranger(const ArrayFile& file, const CellRequest& request, CellInput& cells) {
  const std::string group = cell_ranger_group(file, request);
  const auto column = [&](const std::string& name) {
    const auto found = find_column(file, group, name);
    if (!found || found->size == 0) throw file.error(group + "/" + name, "is missing or empty");
    return *found;
  };
  const auto whole = [&](const std::string& name) { return column(name).whole(); };
  Features features =
      file.has_group(group + "/features")
          ? Features{whole("features/id"), whole("features/name"), whole("features/feature_type")}
          : Features{whole("genes"), whole("gene_names"), {}};
  const std::size_t count = features.ids.size();
  file.require(features.symbols.size() == count &&
                   (features.types.empty() || features.types.size() == count),
               "the names of its features");
  if (file.has(group + "/features/genome"))
    choose_genome(whole("features/genome"), {file.name(), request.input, request.notices},
                  features);
  cells.names = column("barcodes").cells;
  read_in_place(file, group, column("barcodes").size, count, cells);
  return name_features(std::move(features), request, cells);
}

}  // namespace

Names open_hdf5_cells(const CellRequest& request, std::function<std::vector<CellColumn>()>& columns,
                      CellInput& cells) {
  const Names& paths = request.input.expression;
  const auto file = open_arrays(paths.front());
  cells.storage = file;
  if (paths.size() == 1 && !file->has("/obs")) return open_cell_ranger(*file, request, cells);

  std::vector<CellTable> tables;
  for_each_input(paths.size(), request.notices, [&](std::size_t i, Notices& notices) {
    tables.push_back(open_anndata(i == 0 ? file : open_arrays(paths[i]), request.input,
                                  request.wanted, notices));
  });
  const auto table = std::make_shared<const CellTable>(joined(std::move(tables), request.notices));
  cells.storage = table;
  cells.passed_over = table->genes.passed_over;
  cells.advice = table->advice;
  cells.names = table->names;
  columns = table->obs;
  if (paths.size() == 1) cells.embeddings = embeddings_in(*file, table->cells);
  if (paths.size() == 1 && !is_stored_by_column(*file, "/" + table->name)) {
    read_in_place(*file, "/" + table->name, table->cells, table->genes.ids.size(), cells);
  } else {
    cells.cells = table->rows(request.scratch);
  }
  return table->genes.ids;
}

std::unique_ptr<RowSource> open_cells_at(const std::vector<std::uint8_t>& address) {
  const auto at = unpack<Address>(address);
  if (stamped(at) != at) return nullptr;
  try {
    return std::make_unique<ReopenedCells>(at);
  } catch (const InputError&) {
    return nullptr;  // Rank 0 has opened it, so it is this rank that may not read it.
  }
}

}  // namespace permsea::io
