#include "io/cells/cell_input.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <numeric>
#include <tuple>

#include "core/number.hpp"
#include "core/viewed_cells.hpp"
#include "io/arrays/zarr.hpp"
#include "io/cells/formats.hpp"
#include "io/hdf5/h5_integrity.hpp"
#include "io/text/quantifications.hpp"
#include "io/text/sheet.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t most_groups = 2000;

/// Only a plain file is looked into, as a pipe can be read only once.
bool holds_arrays(const std::string& path) {
  std::error_code unknown;
  std::string start(6, '\0');
  if (std::filesystem::is_regular_file(path, unknown))
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "\x89HDF\r\n" || is_zarr(path);
}

Names column_of(Sheet sheet, const std::string& group, const std::string& origin) {
  Names known;
  for (SheetColumn& column : sheet.columns) {
    if (const auto& flaw = column.flaw; flaw && column.name == group) throw InputError(*flaw);
    if (column.name == group) return std::move(column.cells);
    known.push_back(column.name);
  }
  throw InputError(
      fmt::format("{}: there is no column {} for --group",
                  sheet.origin.empty() ? origin : sheet.origin, group),
      known.empty() ? "Give a sheet that names each cell or sample and its group, with --samples."
                    : fmt::format("Choose from: {}.", fmt::join(known, ", ")));
}

/// Cells that the sheet does not list get no label.
CellTexts labels_in_sheet(const InputOptions& input, const std::string& group,
                          const HeldTexts& texts, const CellInput& cells, Notices& notices) {
  const std::size_t count = cells.cells->extent().rows;
  ByteStream bytes = open_input(texts, "classes", input.classes);
  Notices held;
  TextFile file(bytes, input, held, "samples");
  MatchedSheet matched = read_sheet(file, cells.names({0, count}));
  for (const Notice& notice : held.all()) {
    if (!notice.code.starts_with("unlisted-")) notices.add(notice);  // They are still scored.
  }
  Names listed = column_of(std::move(matched.sheet), group, file.name());
  Names labels(count);
  for (std::size_t i = 0; i < listed.size(); ++i) labels[matched.samples[i]] = std::move(listed[i]);
  return held_texts(std::move(labels));
}

/// Numbers first and by value, so that cluster 2 comes before cluster 10.
void sort_groups(const Names& names, CellGroups& groups) {
  const auto key = [](const std::string& name) {
    const Number number = parse_number(name);
    return std::tuple(!is_number(number.kind), is_number(number.kind) ? number.value : 0, name);
  };
  std::vector<std::size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return key(names[i]); });
  std::vector<std::int32_t> place(names.size());
  for (const std::size_t i : order) {
    place[i] = static_cast<std::int32_t>(groups.names.size());
    groups.names.push_back(names[i]);
  }
  for (std::int32_t& code : groups.of_cell) code = code < 0 ? code : place[code];
}

CellGroups groups_of(const CellTexts& labels, std::size_t cells, const std::string& column,
                     const Origin& origin) {
  constexpr std::size_t at_once = 65536;
  CellGroups groups = {column, {}, {}};
  NameIndex names;
  for (std::size_t first = 0; first < cells; first += at_once) {
    for (const std::string& label : labels({first, std::min(at_once, cells - first)}))
      groups.of_cell.push_back(is_missing_name(label) ? -1 : std::int32_t(names.add(label)));
    if (names.size() > most_groups) {
      throw origin.error(fmt::format("--group {} has more than the limit of {}", column,
                                     counted(most_groups, "value")),
                         "Choose a column of labels, such as cell types or clusters.");
    }
  }
  if (names.size() == 0)
    throw origin.error(fmt::format("--group {} has no values", column), "Choose another column.");
  if (const std::size_t unlabelled = std::ranges::count(groups.of_cell, -1); unlabelled > 0) {
    origin.note("no-group", fmt::format("{} with no value of {} scored, but in no group",
                                        counted(unlabelled, "cell"), column));
  }
  sort_groups(names.names(), groups);
  return groups;
}

/// A table is read whole, as `phenotype` reads it.
void adopt_table(const std::string& group, CellTexts& labels, CellInput& cells) {
  Matrix& matrix = cells.loaded.tables.expression;
  const auto values = std::make_shared<const std::vector<double>>(std::move(matrix.values));
  cells.storage = values;
  cells.cells = viewed_cells({std::span<const double>(*values)}, matrix.ids.size(),
                             matrix.samples.size(), matrix.origin);
  cells.names = held_texts(std::move(matrix.samples));
  if (!group.empty())
    labels = held_texts(column_of(std::move(matrix.annotations), group, matrix.origin));
}

}  // namespace

Names name_features(Features features, const CellRequest& request, CellInput& cells) {
  const Origin origin(request.input.expression.front(), request.input, request.notices);
  cells.passed_over = other_features(features.types, origin);

  const std::string& column = request.input.id_column;
  if (column == "id" || (column.empty() && features.symbols.empty()))
    return std::move(features.ids);
  if (column == "name" && !features.symbols.empty()) return std::move(features.symbols);
  if (!column.empty()) {
    throw origin.error(fmt::format("--id-column {} is not a column of its features", column),
                       features.symbols.empty() ? "It has only id." : "Choose id or name.");
  }
  const auto matches = [&](const Names& names) {
    return std::ranges::count_if(names, [&](const auto& name) { return request.wanted.has(name); });
  };
  if (matches(features.ids) <= matches(features.symbols)) return std::move(features.symbols);
  origin.note("id-column", "genes from the features' ids, which match better than their names");
  return std::move(features.ids);
}

CellInput load_cells(const InputOptions& input, Match match, const std::string& group,
                     const std::filesystem::path& scratch, unsigned threads, Notices& notices,
                     HeldInputs held, const OpenHeld& open_held) {
  Options options;
  options.match = match;
  const std::string path =
      open_held || input.expression.empty() ? "expression" : input.expression.front();
  const bool is_hdf5 =
      !input.expression.empty() && std::ranges::all_of(input.expression, holds_arrays);
  const bool is_table = !open_held && !is_hdf5 &&
                        (input.expression.size() != 1 || !is_matrix_market(path) ||
                         !find_quantifications(path).empty());
  const bool has_sheet = !input.classes.empty();
  CellInput cells;
  CellTexts labels;
  held.needs_classes = false;
  // A table is read as `phenotype` reads it, which has another name for the sheet.
  if (auto sheet = held.texts.extract({"samples", input.classes}))
    held.texts[{"classes", input.classes}] = std::move(sheet.mapped());
  if (is_table) {
    cells.loaded = load(input, Mode::phenotype, options, threads, notices, std::move(held));
    adopt_table(group, labels, cells);
  } else {
    if (!input.sample_columns.empty() || (!open_held && !input.samples_in.empty())) {
      throw InputError(path + ": --sample-columns and --samples-in apply only to tables in a file",
                       "Leave them out.");
    }
    if (has_sheet && group.empty())
      notices.warn("no-effect", {}, "`samples` has no effect, as there is no `group`");
    Sheet described;
    held.expression = [&](const Origin& origin, const Vocabulary& wanted) {
      const CellRequest request = {input, wanted, scratch, notices};
      Matrix matrix;
      if (open_held) {
        matrix = open_held(origin, wanted, cells);
        described = std::exchange(matrix.annotations, {});
      } else {
        matrix.ids = is_hdf5 ? open_hdf5_cells(request, has_sheet ? "" : group, labels, cells)
                             : open_matrix_market(request, cells);
      }
      return matrix;
    };
    HeldTexts sheet;
    sheet.insert(held.texts.extract({"classes", input.classes}));
    held.samples = {};
    InputOptions without_sheet = input;
    without_sheet.classes.clear();
    cells.loaded = load(without_sheet, Mode::phenotype, options, threads, notices, std::move(held));
    InputFile& file = *std::ranges::find(cells.loaded.files, "expression", &InputFile::role);
    file.name = cells.loaded.tables.expression.origin = path;
    file.checksum = fmt::format(
        "{} cells, names crc32:{:08x}", cells.cells->extent().rows,
        crc32_of(fmt::format("{}\n{}", fmt::join(cells.loaded.tables.expression.ids, "\t"),
                             fmt::join(cells.passed_over, " "))));
    if (!group.empty() && !labels) {
      labels = has_sheet ? labels_in_sheet(input, group, sheet, cells, notices)
                         : held_texts(column_of(std::move(described), group, path));
    }
  }
  if (labels) {
    cells.groups = groups_of(labels, cells.cells->extent().rows, group,
                             {cells.loaded.tables.expression.origin, input, notices});
  }
  return cells;
}

}  // namespace permsea::io
