#include "io/lists/hdf5_lists.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/anndata/frame.hpp"
#include "io/anndata/open.hpp"
#include "io/lists/list_store.hpp"
#include "io/rows/stored_rows.hpp"

namespace permsea::io {
namespace {

using File = std::shared_ptr<const ArrayFile>;

constexpr const char* gctx_matrix = "/0/DATA/0/matrix";

/// A matrix with a row for each list.
struct ListMatrix {
  std::string path;
  Names lists;
  Names genes;
};

Names gctx_names(const ArrayFile& file, const std::string& group, const std::string& column) {
  const auto found = find_column(file, group, column);
  if (!found && column == "id") throw file.error(group + "/id", "is missing");
  if (!found) {
    throw InputError(fmt::format("`id_column={}` is not among the GCTX's row metadata", column),
                     fmt::format("Choose from: {}.", examples(file.children(group))));
  }
  if (found->size == 0) throw file.error(group, "is empty");
  Names names = found->whole();
  // cmapR pads them with spaces.
  for (std::string& name : names) name.erase(name.find_last_not_of(' ') + 1);
  return names;
}

ListMatrix gctx_lists(const ArrayFile& file, const Origin& origin) {
  const InputOptions& input = origin.options();
  if (!input.layer.empty())
    throw origin.error("`layer` applies only to AnnData, and this is GCTX", "Leave it out.");
  return {gctx_matrix, gctx_names(file, "/0/META/COL", "id"),
          gctx_names(file, "/0/META/ROW", input.id_column.empty() ? "id" : input.id_column)};
}

ListMatrix anndata_lists(const CellTable& table) {
  return {"/" + table.name, table.names({0, table.cells}), table.genes.ids};
}

std::shared_ptr<const ListStore> store_of(const File& file, const ListMatrix& matrix,
                                          const std::filesystem::path& scratch) {
  const std::size_t lists = matrix.lists.size();
  const std::size_t genes = matrix.genes.size();
  const std::shared_ptr<const RowSource> rows =
      stored_rows(*file, matrix.path, lists, genes, scratch);
  if (file->has_group(matrix.path)) {
    return list_store(lists, genes, std::max<std::size_t>(rows->extent().stride, 2),
                      [file, rows, genes](std::size_t first, std::size_t count) {
                        RowBlock block;
                        rows->read(first, count, block);
                        return dense(block, genes);
                      });
  }
  // HDF5 serves one thread at a time, so single precision is widened here and not there.
  const bool singles = file->layout(matrix.path).kind == ArrayLayout::Kind::real32;
  return list_store(lists, genes, rows->extent().stride,
                    [file, path = matrix.path, singles](std::size_t first, std::size_t count) {
                      if (!singles) return file->numbers<double>(path, RowRange{first, count});
                      const auto values = file->numbers<float>(path, RowRange{first, count});
                      return std::vector<double>(values.begin(), values.end());
                    });
}

std::size_t named_list(const Names& lists, const Origin& origin) {
  const std::string& name = origin.options().score_column;
  const std::size_t uses = std::ranges::count(lists, name);
  if (uses == 1) return std::ranges::find(lists, name) - lists.begin();
  std::size_t position = 0;
  if (uses == 0 && read_number(name, position) && position >= 1 && position <= lists.size())
    return position - 1;
  throw origin.error(fmt::format("`score_column={}` names {}", name, counted(uses, "list")),
                     fmt::format("Give a position from 1 to {}, or a name such as: {}.",
                                 lists.size(), examples(lists)));
}

}  // namespace

RankTable read_hdf5_lists(const ByteStream& bytes, const InputOptions& input,
                          const Vocabulary& known, const std::filesystem::path& scratch,
                          Notices& notices) {
  const Origin origin(bytes.name(), input, notices);
  if (input.score != "column" || !input.list_columns.empty()) {
    throw origin.error("`score` and `list_column` apply to tables, and this is a matrix of lists",
                       "Leave them out.");
  }
  const File file = open_arrays(bytes);
  const bool is_gctx = file->has(gctx_matrix);
  if (!is_gctx && !file->has("/obs")) {
    throw origin.error("this is an HDF5 file, but neither AnnData nor GCTX",
                       "Write the lists as the rows of AnnData, with adata.write_h5ad(path).");
  }
  ListMatrix matrix = is_gctx ? gctx_lists(*file, origin)
                              : anndata_lists(open_anndata(file, input, known, notices));
  const auto store = store_of(file, matrix, scratch);

  const bool is_one = !input.score_column.empty();
  const std::size_t first = is_one ? named_list(matrix.lists, origin) : 0;
  const std::size_t count = is_one ? 1 : matrix.lists.size();
  origin.note("chosen-columns",
              fmt::format("genes from {}, and {} from {}", is_gctx ? "the rows" : "var",
                          counted(count, "list"), is_gctx ? "the columns" : "obs"));
  RankTable table = {std::move(matrix.genes), std::vector<ScoreColumn>(count)};
  for (std::size_t i = 0; i < count; ++i) {
    std::string& name = matrix.lists[first + i];
    table.lists[i].name = name.empty() ? fmt::format("list{}", first + i + 1) : std::move(name);
    if (count <= most_lists_held) table.lists[i].scores = store->read(first + i, 1);
  }
  if (count > most_lists_held) table.store = store;
  return table;
}

}  // namespace permsea::io
