// Cells in HDF5 files: AnnData, and what Cell Ranger writes.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/bytes.hpp"
#include "core/text.hpp"
#include "io/cells/formats.hpp"
#include "io/h5ad.hpp"
#include "io/h5ad_frame.hpp"
#include "io/h5ad_matrix.hpp"
#include "io/rows/stored_rows.hpp"

namespace permsea::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* remedy =
    "Copy the file again, or write it with AnnData 0.7 or later: adata.write_h5ad(path).";
constexpr const char* umap_path = "/obsm/X_umap";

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
  std::error_code unknown;
  address.bytes = fs::file_size(address.file, unknown);
  address.written = fs::last_write_time(address.file, unknown).time_since_epoch().count();
  return address;
}

std::unique_ptr<RowSource> rows_at(const H5Reader& file, const Address& at) {
  return file.has_group(at.path) ? compressed_rows(file, at.path, at.cells, at.features)
                                 : stored_rows(file, at.path, at.cells, at.features, {});
}

class ReopenedCells final : public RowSource {
 public:
  explicit ReopenedCells(const Address& at) : file_(at.file, remedy), rows_(rows_at(file_, at)) {}

  [[nodiscard]] Extent extent() const override { return rows_->extent(); }
  void read(std::size_t first, std::size_t count, RowBlock& block) const override {
    rows_->read(first, count, block);
  }

 private:
  H5Reader file_;
  std::unique_ptr<RowSource> rows_;
};

void read_in_place(const H5Reader& file, const std::string& origin, const std::string& path,
                   std::size_t count, std::size_t features, CellInput& cells) {
  const Address address = stamped({fs::absolute(origin), 0, 0, path, count, features});
  cells.cells = rows_at(file, address);
  cells.address = pack(address);
}

CellTexts column_texts(FrameColumn column) {
  return [own = std::move(column)](RowRange rows) { return own.cells(rows); };
}

CellTexts labels_of(const H5Reader& file, const std::string& origin, const std::string& group) {
  Names known;
  for (FrameColumn& column : columns_of(file, "/obs")) {
    if (column.name() == group) return column_texts(std::move(column));
    known.push_back(column.name());
  }
  throw InputError(fmt::format("{}: --group {} is not a column of obs", origin, group),
                   known.empty() ? "It has none. Give a sheet of the cells with --samples."
                                 : fmt::format("Choose from: {}.", fmt::join(known, ", ")));
}

void find_umap(const H5Reader& file, const Origin& origin, std::size_t count, CellInput& cells) {
  if (!file.has(umap_path)) return;
  const H5Layout layout = file.has_group(umap_path) ? H5Layout() : file.layout(umap_path);
  if (layout.shape.size() != 2 || layout.shape[0] != count || layout.shape[1] < 2 ||
      layout.kind == H5Layout::Kind::text || layout.kind == H5Layout::Kind::other) {
    return origin.note("no-umap", "obsm/X_umap is not shown: it lacks two numbers for each cell");
  }
  cells.umap = [&file](RowRange rows) {
    return file.numbers<float>(umap_path, rows, RowRange{0, 2});
  };
}

Names open_anndata(const H5Reader& file, const CellRequest& request, CellInput& cells) {
  const std::string& origin = request.input.expression;
  AnnDataMatrix chosen = choose_matrix(file, origin, request.input, request.notices);
  Names genes =
      name_var({origin, request.input, request.notices}, chosen.var, request.wanted, cells);
  const FrameColumn index = index_of(file, "/obs");
  cells.advice = chosen.advice;
  cells.names = column_texts(index);
  find_umap(file, {origin, request.input, request.notices}, index.size(), cells);
  if (is_stored_by_column(file, chosen.path)) {
    cells.cells = stored_rows(file, chosen.path, index.size(), genes.size(), request.scratch);
  } else {
    read_in_place(file, origin, chosen.path, index.size(), genes.size(), cells);
  }
  return genes;
}

/// /matrix in version 3, and the genome's name in version 2.
std::string cell_ranger_group(const H5Reader& file, const CellRequest& request) {
  const std::string& origin = request.input.expression;
  Names groups = file.children("/");
  std::erase_if(groups, [&](const std::string& name) {
    return !file.has("/" + name + "/barcodes") || !file.has("/" + name + "/indptr");
  });
  if (groups.empty()) {
    throw InputError(origin + ": this HDF5 file is neither AnnData nor a matrix of Cell Ranger's",
                     "Give an .h5ad file, or filtered_feature_bc_matrix.h5.");
  }
  const std::string& layer = request.input.layer;
  if (layer.empty() && groups.size() == 1) return "/" + groups.front();
  if (std::ranges::count(groups, layer) == 1) return "/" + layer;
  throw InputError(layer.empty() ? origin + ": it has a matrix for each of several genomes"
                                 : fmt::format("{}: there is no matrix \"{}\"", origin, layer),
                   fmt::format("Choose one with `layer`, from: {}.", examples(groups)));
}

Names open_cell_ranger(const H5Reader& file, const CellRequest& request, CellInput& cells) {
  const std::string group = cell_ranger_group(file, request);
  const auto column = [&](const std::string& name) {
    const auto found = FrameColumn::find(file, group, name);
    if (!found || found->size() == 0) throw file.error(group + "/" + name, "is missing or empty");
    return *found;
  };
  const auto whole = [&](const std::string& name) {
    return column(name).cells({0, column(name).size()});
  };
  Features features =
      file.has_group(group + "/features")
          ? Features{whole("features/id"), whole("features/name"), whole("features/feature_type")}
          : Features{whole("genes"), whole("gene_names"), {}};
  const std::size_t count = features.ids.size();
  file.require(features.symbols.size() == count &&
                   (features.types.empty() || features.types.size() == count),
               "the names of its features");
  cells.names = column_texts(column("barcodes"));
  read_in_place(file, request.input.expression, group, column("barcodes").size(), count, cells);
  return name_features(std::move(features), request, cells);
}

}  // namespace

Names open_hdf5_cells(const CellRequest& request, const std::string& group, CellTexts& labels,
                      CellInput& cells) {
  const auto file = std::make_shared<const H5Reader>(request.input.expression, remedy);
  cells.storage = file;
  if (!file->has("/obs")) return open_cell_ranger(*file, request, cells);
  if (!group.empty()) labels = labels_of(*file, request.input.expression, group);
  return open_anndata(*file, request, cells);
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
