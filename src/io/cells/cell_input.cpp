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

/// Only a plain file is looked into, as a pipe can be read only once.
bool holds_arrays(const std::string& path) {
  std::error_code unknown;
  std::string start(6, '\0');
  if (std::filesystem::is_regular_file(path, unknown))
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "\x89HDF\r\n" || is_zarr(path);
}

/// The columns that describe the cells, however they came.
struct Described {
  std::function<std::vector<CellColumn>()> obs = {};
  Sheet sheet = {};
  std::optional<std::vector<std::size_t>> listed =
      {};  ///< The cell of each row of the sheet, unless they are in order.

  [[nodiscard]] CellTexts labels(const WantedColumn& wanted, std::size_t cells,
                                 const std::string& origin) const {
    Names known;
    for (CellColumn& column : obs ? obs() : std::vector<CellColumn>()) {
      if (column.name == wanted.name) return std::move(column.cells);
      known.push_back(column.name);
    }
    for (const SheetColumn& column : sheet.columns) {
      known.push_back(column.name);
      if (column.name != wanted.name) continue;
      if (const auto& flaw = column.flaw) throw InputError(*flaw);
      Names all(cells);
      for (std::size_t i = 0; i < column.cells.size(); ++i)
        all[listed ? (*listed)[i] : i] = column.cells[i];
      return held_texts(std::move(all));
    }
    throw InputError(
        fmt::format("{}: there is no column {} for `{}`",
                    sheet.origin.empty() ? origin : sheet.origin, wanted.name, wanted.flag),
        known.empty()
            ? "Give a sheet that names each cell or sample and its labels, with `samples`."
            : fmt::format("Choose from: {}.", fmt::join(known, ", ")));
  }
};

/// Cells that the sheet does not list get no label.
Described described_in_sheet(const InputOptions& input, const HeldTexts& texts,
                             const CellInput& cells, Notices& notices) {
  ByteStream bytes = open_input(texts, "classes", input.classes);
  Notices held;
  TextFile file(bytes, input, held, "samples");
  MatchedSheet matched = read_sheet(file, cells.names({0, cells.cells->extent().rows}));
  for (const Notice& notice : held.all()) {
    if (!notice.code.starts_with("unlisted-")) notices.add(notice);
  }
  matched.sheet.origin = file.name();
  return {{},
          std::move(matched.sheet),
          std::vector<std::size_t>(matched.samples.begin(), matched.samples.end())};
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

CellGroups groups_of(const CellTexts& labels, std::size_t cells, const WantedColumn& wanted,
                     const Origin& origin) {
  const std::string& column = wanted.name;
  constexpr std::size_t at_once = 65536;
  CellGroups groups = {column, {}, {}};
  NameIndex names;
  for (std::size_t first = 0; first < cells; first += at_once) {
    for (const std::string& label : labels({first, std::min(at_once, cells - first)}))
      groups.of_cell.push_back(is_missing_name(label) ? -1 : std::int32_t(names.add(label)));
    if (names.size() > wanted.most_values) {
      throw origin.error(fmt::format("`{}={}` has more than the limit of {}", wanted.flag, column,
                                     counted(wanted.most_values, "value")),
                         "Choose a column of labels, such as cell types or clusters.");
    }
  }
  if (names.size() == 0)
    throw origin.error(fmt::format("`{}={}` has no values", wanted.flag, column),
                       "Choose another column.");
  if (const std::size_t unlabelled = std::ranges::count(groups.of_cell, -1);
      unlabelled > 0 && wanted.flag == std::string_view("group")) {
    origin.note("no-group", fmt::format("{} with no value of {} scored, but in no group",
                                        counted(unlabelled, "cell"), column));
  }
  sort_groups(names.names(), groups);
  return groups;
}

/// A table is read whole, as `phenotype` reads it.
Described adopt_table(CellInput& cells) {
  Matrix& matrix = cells.loaded.tables.expression;
  const auto values = std::make_shared<const std::vector<double>>(std::move(matrix.values));
  cells.storage = values;
  cells.cells = viewed_cells({std::span<const double>(*values)}, matrix.ids.size(),
                             matrix.samples.size(), matrix.origin);
  cells.names = held_texts(std::move(matrix.samples));
  return {{}, std::move(matrix.annotations)};
}

}  // namespace

Names name_features(Features features, const CellRequest& request, CellInput& cells) {
  const Origin origin(request.input.expression.front(), request.input, request.notices);
  cells.passed_over = other_features(features.types, origin);
  if (!features.symbols.empty()) {
    learn_symbols({features.ids.begin(), features.ids.end()},
                  {{"name", true, {features.symbols.begin(), features.symbols.end()}}},
                  request.wanted);
  }

  const std::string& column = request.input.id_column;
  if (column == "id" || (column.empty() && features.symbols.empty()))
    return std::move(features.ids);
  if (column == "name" && !features.symbols.empty()) return std::move(features.symbols);
  if (!column.empty()) {
    throw origin.error(fmt::format("`id_column={}` is not a column of its features", column),
                       features.symbols.empty() ? "It has only id." : "Choose id or name.");
  }
  const auto matches = [&](const Names& names) {
    return std::ranges::count_if(names, [&](const auto& name) { return request.wanted.has(name); });
  };
  if (matches(features.ids) <= matches(features.symbols)) return std::move(features.symbols);
  origin.note("id-column", "genes from the features' ids, which match better than their names");
  return std::move(features.ids);
}

CellInput load_cells(const InputOptions& input, Match match, std::span<const WantedColumn> columns,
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
  Described described;
  held.needs_classes = false;
  // A table is read as `phenotype` reads it, which has another name for the sheet.
  if (auto sheet = held.texts.extract({"samples", input.classes}))
    held.texts[{"classes", input.classes}] = std::move(sheet.mapped());
  if (is_table) {
    cells.loaded = load(input, Mode::phenotype, options, threads, notices, std::move(held));
    described = adopt_table(cells);
  } else {
    if (!input.sample_columns.empty() || (!open_held && !input.samples_in.empty())) {
      throw InputError(path + ": `sample_columns` and `samples_in` apply only to tables in a file",
                       "Leave them out.");
    }
    const bool needs_columns =
        !input.embedding.empty() ||
        std::ranges::any_of(columns, [](const WantedColumn& one) { return !one.name.empty(); });
    if (has_sheet && !needs_columns)
      notices.warn("no-effect", {}, "`samples` has no effect, as there is no `group`");
    held.expression = [&](const Origin& origin, const Vocabulary& wanted) {
      const CellRequest request = {input, wanted, scratch, notices};
      Matrix matrix;
      if (open_held) {
        matrix = open_held(origin, wanted, cells);
        described.sheet = std::exchange(matrix.annotations, {});
      } else {
        matrix.ids = is_hdf5 ? open_hdf5_cells(request, described.obs, cells)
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
    if (has_sheet && needs_columns) described = described_in_sheet(input, sheet, cells, notices);
  }
  const std::string& origin = cells.loaded.tables.expression.origin;
  const std::size_t count = cells.cells->extent().rows;
  for (const WantedColumn& column : columns)
    cells.columns.push_back(column.name.empty()
                                ? CellGroups()
                                : groups_of(described.labels(column, count, origin), count, column,
                                            {origin, input, notices}));
  const auto coordinates = [&](const std::string& name) {
    return described.labels({"embedding", name, 0}, count, origin);
  };
  cells.embedding = choose_embedding(cells.embeddings, coordinates, {origin, input, notices});
  // So that a wrong column shows before the work.
  constexpr std::size_t at_once = 65536;
  for (std::size_t first = 0; cells.embedding && !input.embedding.empty() && first < count;
       first += at_once)
    static_cast<void>(cells.embedding->places({first, std::min(at_once, count - first)}));
  return cells;
}

}  // namespace permsea::io
