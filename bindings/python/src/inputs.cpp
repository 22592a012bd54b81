#include "inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.hpp"
#include "held_cells.hpp"

namespace permsea::python {
namespace {

using Entries = std::span<const io::MatrixEntry>;

void check_size(std::size_t genes, std::size_t columns, const std::string& origin) {
  limits::rows.check(genes, origin);
  limits::columns.check(columns, origin);
  limits::values.check(genes * columns, origin);
}

RankTable rank_table(HeldTable held) {
  const std::size_t genes = held.matrix.rows;
  check_size(genes, held.columns.size(), held.origin);
  RankTable table = {std::move(held.rows.at(0).names), {}, false, held.origin};
  for (const std::string& name : held.columns)
    table.lists.push_back(
        {name, 0, std::vector<double>(genes), {}, name == held.origin ? "" : name});
  held.matrix.scan([&](Entries entries) {
    for (const auto& [list, gene, score] : entries) table.lists[list].scores[gene] += score;
  });
  return table;
}

void fill_values(const HeldMatrix& held, bool turned, Matrix& matrix) {
  const std::size_t width = matrix.samples.size();
  check_size(matrix.ids.size(), width, matrix.origin);
  matrix.values.resize(matrix.ids.size() * width);
  held.scan([&](Entries entries) {
    for (const auto& [column, row, value] : entries)
      matrix.values[turned ? column * width + row : row * width + column] += value;
  });
}

/// Samples may be numbered like Entrez ids, so a few of their names prove nothing.
bool has_genes_across(const HeldTable& held, const io::Vocabulary& known) {
  const auto count_known = [&](const Names& names) {
    return std::ranges::count_if(names, [&](const std::string& name) { return known.has(name); });
  };
  const auto across = count_known(held.columns);
  return across > 2 && std::ranges::all_of(held.rows, [&](const HeldTable::RowNames& rows) {
           return across > 2 * count_known(rows.names) + 2;
         });
}

/// A table's matrix without its values.
struct Outline {
  Matrix matrix;
  bool turned = false;  ///< The table has a row for each sample.
};

/// The other columns of text describe the samples.
Matrix with_samples_in_rows(HeldTable& held, const io::Origin& origin) {
  Matrix matrix = {held.columns, held.rows.at(0).names, {}, {held.origin, {}}, held.origin};
  for (HeldTable::RowNames& text : std::span(held.rows).subspan(1))
    matrix.annotations.columns.push_back({text.heading, std::move(text.names), {}, {}});
  if (origin.options().samples_in.empty()) {
    origin.note("samples-in-rows",
                "read with a column for each gene, and a row for each sample (see `samples_in`)");
  }
  return matrix;
}

Matrix with_samples_in_columns(HeldTable& held, const io::Origin& origin,
                               const io::Vocabulary& known) {
  if (held.rows.size() == 1 && held.rows[0].heading.empty()) {
    throw origin.error("it names no genes; row numbers are not taken for them",
                       "Make the genes a named index, or name their column with `id_column`.");
  }
  std::vector<io::IdColumn> candidates;
  for (const auto& [heading, names] : held.rows)
    candidates.push_back({heading, is_gene_heading(heading), {names.begin(), names.end()}});
  const std::size_t chosen = io::best_matching(
      origin, {"which column holds the genes", "Name it with `id_column`."}, candidates, known);
  if (candidates.size() > 1) {
    origin.note("id-column",
                fmt::format("genes from {}; its other text is not used", candidates[chosen].name));
  }
  return {std::move(held.rows[chosen].names), held.columns, {}, {}, held.origin};
}

/// Takes the names from `held`.
Outline outline_of(HeldTable& held, const io::Origin& origin, const io::Vocabulary& known) {
  const io::InputOptions& reading = origin.options();
  origin.applies("--samples-in");
  const bool turned = reading.samples_in.empty()
                          ? reading.id_column.empty() && has_genes_across(held, known)
                          : reading.samples_in == "rows";
  Matrix matrix =
      turned ? with_samples_in_rows(held, origin) : with_samples_in_columns(held, origin, known);
  io::resolve_joined_names(origin, matrix.ids, known);
  return {std::move(matrix), turned};
}

Matrix matrix_of_table(HeldTable held, const io::Origin& origin, const io::Vocabulary& known) {
  Outline outline = outline_of(held, origin, known);
  fill_values(held.matrix, outline.turned, outline.matrix);
  return std::move(outline.matrix);
}

Matrix matrix_of_cells(HeldTable held, const HeldCells& cells, const std::string& pseudobulk,
                       const Options& options, Notices& notices) {
  Matrix matrix = {std::move(held.rows.at(0).names), {}, {}, {held.origin, {}}, held.origin};
  if (pseudobulk.empty()) {
    matrix.samples = std::move(held.columns);
    fill_values(held.matrix, false, matrix);
    for (const HeldColumn& column : cells.obs) matrix.annotations.columns.push_back(column.whole());
    return matrix;
  }
  io::CellTable table = {cells.matrix_name,
                         held.matrix.columns,
                         held.matrix.rows,
                         {},
                         std::bind_front(&HeldMatrix::scan, &held.matrix)};
  for (const HeldColumn& column : cells.obs)
    table.obs.push_back({column.name, column.holds, std::bind_front(&HeldColumn::cells, &column)});
  io::sum_cells(table, pseudobulk, options, cells.other_matrices, matrix, notices);
  return matrix;
}

}  // namespace

void Inputs::name_collections(Collection& sets) const {
  for (ListedSet& set : sets.sets) {
    if (const auto named = collections.find(set.origin); named != collections.end())
      set.collection = named->second;
  }
}

io::Loaded Inputs::load(Mode mode, const Options& options, unsigned threads, Notices& notices) && {
  for (HeldTable& table : ranks) held.ranks.push_back(rank_table(std::move(table)));
  if (expression) {
    held.expression = [&](const io::Origin& origin, const io::Vocabulary& known) {
      return cells ? matrix_of_cells(std::move(*expression), *cells, reading.pseudobulk, options,
                                     notices)
                   : matrix_of_table(std::move(*expression), origin, known);
    };
  }
  io::Loaded loaded = io::load(reading, mode, options, threads, notices, std::move(held));
  name_collections(loaded.tables.sets);
  for (SheetColumn& column : loaded.tables.expression.annotations.columns) {
    const auto stated = classes.find(column.name);
    if (stated == classes.end()) continue;
    column.holds = SheetColumn::Holds::classes;
    if (mode == Mode::model) column.classes = stated->second;
  }
  if (!negate_ranks) return loaded;
  for (RankTable& table : loaded.tables.ranks) {
    if (table.store) {
      throw InputError(table.origin + ": it has too many lists for `ascending=True`",
                       "Pass them as a DataFrame.");
    }
    for (ScoreColumn& list : table.lists)
      std::ranges::transform(list.scores, list.scores.begin(), std::negate());
  }
  return loaded;
}

io::CellInput Inputs::load_cells(Match match, unsigned threads, Notices& notices) && {
  if (!expression)
    return io::load_cells(reading, match, {}, std::filesystem::temp_directory_path(), threads,
                          notices, std::move(held));
  if (!reading.sample_columns.empty()) {
    throw InputError("`sample_columns` applies only to a file here",
                     "Pass only the columns that are wanted.");
  }
  io::CellInput input;
  const auto table = std::make_shared<HeldTable>(std::move(*expression));
  input.storage = table;
  input.advice = cells ? cells->other_matrices : "";
  held.needs_classes = false;
  held.expression = [&](const io::Origin& origin, const io::Vocabulary& known) {
    Outline outline = cells ? Outline{{table->rows.at(0).names, {}, {}, {}, table->origin}}
                            : outline_of(*table, origin, known);
    input.cells = held_cells(table->matrix, outline.turned);
    if (!cells)
      input.names = [names = std::move(outline.matrix.samples)](io::RowRange rows) {
        return Names(names.begin() + rows.first, names.begin() + rows.first + rows.count);
      };
    return Matrix{std::move(outline.matrix.ids), {}, {}, {}, table->origin};
  };
  Options options;
  options.match = match;
  input.loaded = io::load(reading, Mode::phenotype, options, threads, notices, std::move(held));
  return input;
}

Collection Inputs::load_sets(Notices& notices) && {
  held.ranks.emplace_back();
  return io::load(reading, Mode::preranked, {}, 1, notices, std::move(held)).tables.sets;
}

}  // namespace permsea::python
