#include "analyses/held/tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.hpp"
#include "core/require.hpp"
#include "io/samples.hpp"
#include "io/text/column_choice.hpp"

namespace permsea::analyses {
namespace {

using held::Names;
using Entries = std::span<const io::MatrixEntry>;

void check_size(std::size_t genes, std::size_t columns, const std::string& origin) {
  limits::rows.check(genes, origin);
  limits::columns.check(columns, origin);
  limits::values.check(genes * columns, origin);
}

void fill_values(const held::Matrix& given, bool turned, Matrix& matrix) {
  const std::size_t width = matrix.samples.size();
  check_size(matrix.ids.size(), width, matrix.origin);
  matrix.values.resize(matrix.ids.size() * width);
  scan(given, [&](Entries entries) {
    for (const auto& [column, row, value] : entries)
      matrix.values[turned ? column * width + row : row * width + column] += value;
  });
}

/// Samples may be numbered like Entrez ids, so a few of their names prove nothing.
bool has_genes_across(const held::Table& given, const io::Vocabulary& known) {
  const auto count_known = [&](const Names& names) {
    return std::ranges::count_if(names, [&](const std::string& name) { return known.has(name); });
  };
  const auto across = count_known(given.columns);
  return across > 2 && std::ranges::all_of(given.rows, [&](const held::Table::RowNames& rows) {
           return across > 2 * count_known(rows.second) + 2;
         });
}

/// The other columns of text describe the samples.
Matrix with_samples_in_rows(held::Table& given, const io::Origin& origin) {
  Matrix matrix = {given.columns, given.rows.at(0).second, {}, {given.origin, {}}, given.origin};
  for (held::Table::RowNames& text : std::span(given.rows).subspan(1))
    matrix.annotations.columns.push_back({text.first, std::move(text.second), {}, {}});
  if (origin.options().samples_in.empty()) {
    origin.note("samples-in-rows",
                "read with a column for each gene, and a row for each sample (see `samples_in`)");
  }
  return matrix;
}

/// A data frame's columns of numbers may be annotation, or Entrez ids, as those of a file may.
void set_annotation_aside(held::Table& given, const io::Origin& origin) {
  std::vector<held::Array>& panels = given.matrix.panels;
  if (panels.size() < 2 || !origin.options().sample_columns.empty()) return;
  Names unused;
  for (std::size_t column = panels.size(); column-- > 0;) {
    const std::string heading = given.columns[column];
    const bool may_be_ids = is_gene_heading(heading);
    const bool is_constant = io::is_constant(
        panels[column].rows, [&](std::size_t row) { return part_of(panels[column], row, 1)[0]; });
    if (!may_be_ids && !is_constant && !io::is_annotation_heading(heading)) continue;
    if (may_be_ids && origin.options().id_column.empty()) {
      if (given.rows[0].first.empty()) given.rows.clear();
      given.rows.push_back({heading, sheet_column({heading, panels[column]}).cells});
    } else {
      unused.insert(unused.begin(), heading);
    }
    given.columns.erase(given.columns.begin() + std::ptrdiff_t(column));
    panels.erase(panels.begin() + std::ptrdiff_t(column));
  }
  given.matrix.columns = panels.size();
  if (unused.empty()) return;
  origin.note("unused-columns", fmt::format("{} of annotation not used: {}",
                                            counted(unused.size(), "column"), examples(unused)));
}

Matrix with_samples_in_columns(held::Table& given, const io::Origin& origin,
                               const io::Vocabulary& known) {
  set_annotation_aside(given, origin);
  if (given.rows.size() == 1 && given.rows[0].first.empty()) {
    throw origin.error("it names no genes; row numbers are not taken for them",
                       "Make the genes a named index, or name their column with `id_column`.");
  }
  std::vector<io::IdColumn> candidates;
  for (const auto& [heading, names] : given.rows)
    candidates.push_back({heading, is_gene_heading(heading), {names.begin(), names.end()}});
  const std::size_t chosen = io::best_matching(
      origin, {"which column holds the genes", "Name it with `id_column`."}, candidates, known);
  if (candidates.size() > 1) {
    origin.note("id-column",
                fmt::format("genes from {}; its other text is not used", candidates[chosen].name));
  }
  return {std::move(given.rows[chosen].second), given.columns, {}, {}, given.origin};
}

}  // namespace

RankTable rank_table(held::Table given) {
  const std::size_t genes = given.matrix.rows;
  check_size(genes, given.columns.size(), given.origin);
  RankTable table = {std::move(given.rows.at(0).second), {}, false, given.origin};
  for (const std::string& name : given.columns)
    table.lists.push_back(
        {name, 0, std::vector<double>(genes), {}, name == given.origin ? "" : name});
  scan(given.matrix, [&](Entries entries) {
    for (const auto& [list, gene, score] : entries) table.lists[list].scores[gene] += score;
  });
  return table;
}

Outline outline_of(held::Table& given, const io::Origin& origin, const io::Vocabulary& known) {
  const InputOptions& reading = origin.options();
  origin.applies("`samples_in`");
  PERMSEA_REQUIRE(!given.rows.empty());
  const bool turned =
      !given.matrix.sparse &&
      (reading.samples_in.empty() ? reading.id_column.empty() && has_genes_across(given, known)
                                  : reading.samples_in == "rows");
  Matrix matrix =
      turned ? with_samples_in_rows(given, origin) : with_samples_in_columns(given, origin, known);
  io::resolve_joined_names(origin, matrix.ids, known);
  return {std::move(matrix), turned};
}

Matrix matrix_of_table(held::Table given, const io::Origin& origin, const io::Vocabulary& known) {
  Outline outline = outline_of(given, origin, known);
  fill_values(given.matrix, outline.turned, outline.matrix);
  return std::move(outline.matrix);
}

io::CellTable cell_table(const held::Table& given, const held::Cells& cells,
                         const io::Origin& origin, const io::Vocabulary& known) {
  const auto obs = [&cells] {
    std::vector<io::CellColumn> columns;
    std::ranges::transform(cells.columns, std::back_inserter(columns), cell_column);
    return columns;
  };
  return {given.origin,
          cells.matrix_name,
          cells.other_matrices,
          given.matrix.columns,
          io::choose_genes(origin, given.rows, known, cells.raw_genes, cells.other_matrices),
          io::held_texts(given.columns),
          obs,
          std::bind_front(scan, std::cref(given.matrix))};
}

}  // namespace permsea::analyses
