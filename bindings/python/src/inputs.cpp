#include "inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.hpp"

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
    table.lists.push_back({name, 0, std::vector<double>(genes), {}});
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

/// The other columns of text describe the samples.
Matrix with_samples_in_rows(HeldTable held, const io::Origin& origin) {
  Matrix matrix = {held.columns, held.rows.at(0).names, {}, {held.origin, {}}, held.origin};
  for (HeldTable::RowNames& text : std::span(held.rows).subspan(1))
    matrix.annotations.columns.push_back({text.heading, std::move(text.names), {}, {}});
  if (origin.options().samples_in.empty()) {
    origin.note("samples-in-rows",
                "read with a column for each gene, and a row for each sample (see `samples_in`)");
  }
  fill_values(held.matrix, true, matrix);
  return matrix;
}

Matrix with_samples_in_columns(HeldTable held, const io::Origin& origin,
                               const io::Vocabulary& known) {
  std::vector<io::IdColumn> candidates;
  for (const auto& [heading, names] : held.rows)
    candidates.push_back({heading, is_gene_heading(heading), {names.begin(), names.end()}});
  const std::size_t chosen = io::best_matching(
      origin, {"which column holds the genes", "Name it with `id_column`."}, candidates, known);
  if (candidates.size() > 1) {
    origin.note("id-column",
                fmt::format("genes from {}; its other text is not used", candidates[chosen].name));
  }
  Matrix matrix = {std::move(held.rows[chosen].names), held.columns, {}, {}, held.origin};
  fill_values(held.matrix, false, matrix);
  return matrix;
}

Matrix matrix_of_table(HeldTable held, const io::Origin& origin, const io::Vocabulary& known) {
  const io::InputOptions& reading = origin.options();
  const bool turned = reading.samples_in.empty()
                          ? reading.id_column.empty() && has_genes_across(held, known)
                          : reading.samples_in == "rows";
  Matrix matrix = turned ? with_samples_in_rows(std::move(held), origin)
                         : with_samples_in_columns(std::move(held), origin, known);
  io::resolve_joined_names(origin, matrix.ids, known);
  return matrix;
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
  for (SheetColumn& column : loaded.tables.expression.annotations.columns) {
    const auto stated = classes.find(column.name);
    if (stated == classes.end()) continue;
    column.holds = SheetColumn::Holds::classes;
    if (mode == Mode::model) column.classes = stated->second;
  }
  if (!negate_ranks) return loaded;
  for (RankTable& table : loaded.tables.ranks) {
    for (ScoreColumn& list : table.lists)
      std::ranges::transform(list.scores, list.scores.begin(), std::negate());
  }
  return loaded;
}

Tables Inputs::load_sets(Names ids, Match match, Notices& notices) && {
  held.ranks.push_back({std::move(ids), {}, false, "expression"});
  Options options;
  options.match = match;
  return io::load(reading, Mode::preranked, options, 1, notices, std::move(held)).tables;
}

}  // namespace permsea::python
