#include "api/views.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/limits.hpp"
#include "core/notices.hpp"
#include "core/text.hpp"

namespace permsea::api {
namespace {

using Names = std::vector<std::string>;

void require(bool sound, const std::string& origin, const std::string& cause) {
  if (!sound)
    throw InputError(origin + ": " + cause, "Check the sizes and the order of its views.");
}

Names printable_names(std::span<const std::string> names) {
  Names plain(names.size());
  std::ranges::transform(names, plain.begin(), printable);
  return plain;
}

void check_names(const GeneTable& table, const std::string& origin) {
  require(!table.ids.empty() && !table.columns.empty(), origin, "it has no rows or no columns");
  require(table.genes.empty() || table.genes.size() == table.ids.size(), origin,
          "it has not as many genes as ids");
  limits::rows.check(table.ids.size(), origin);
}

void check_shape(const GeneTable& table, const std::string& origin) {
  check_names(table, origin);
  limits::columns.check(table.columns.size(), origin);
  limits::values.check(table.ids.size() * table.columns.size(), origin);
}

/// Calls add(row, column, value) for each value that the matrix stores.
template <class Add>
void for_each_value(const GeneTable& table, const std::string& origin, Add add) {
  const bool by_rows = table.matrix.order == Order::row_major;
  const std::size_t lines = by_rows ? table.ids.size() : table.columns.size();
  const std::size_t length = by_rows ? table.columns.size() : table.ids.size();
  const auto add_in_line = [&](std::size_t line, std::size_t place, double value) {
    by_rows ? add(line, place, value) : add(place, line, value);
  };
  const auto walk = [&](auto values, auto offsets, auto indices) {
    if (offsets.empty()) {
      require(
          values.size() == lines * length && indices.empty(), origin,
          fmt::format("{} do not fill {} by {}", counted(values.size(), "value"),
                      counted(table.ids.size(), "row"), counted(table.columns.size(), "column")));
      for (std::size_t line = 0; line < lines; ++line) {
        for (std::size_t i = 0; i < length; ++i) add_in_line(line, i, values[line * length + i]);
      }
      return;
    }
    require(offsets.size() == lines + 1 && offsets.front() == 0 &&
                std::ranges::is_sorted(offsets) && std::size_t(offsets.back()) == values.size() &&
                indices.size() == values.size(),
            origin, "the offsets of the sparse matrix do not fit its shape and values");
    require(std::ranges::all_of(indices, [&](auto index) { return std::size_t(index) < length; }),
            origin, "an index of the sparse matrix is out of range");
    for (std::size_t line = 0; line < lines; ++line) {
      for (auto i = offsets[line]; i < offsets[line + 1]; ++i)
        add_in_line(line, indices[i], values[i]);
    }
  };
  std::visit(walk, table.matrix.values, table.matrix.offsets, table.matrix.indices);
}

/// The sets, and the table's map from probes to genes.
Tables tables_with(const GeneTable& table, std::span<const GeneSet> sets) {
  if (sets.empty()) throw InputError("sets: there are none", "Give at least one gene set.");
  Tables tables;
  for (const GeneSet& set : sets) {
    const std::size_t index =
        tables.sets.add_set("sets", tables.sets.sets.size() + 1, set.name, "");
    tables.sets.sets[index].collection = printable(set.collection);
    for (const std::string& gene : set.genes) tables.sets.add_member(index, gene);
  }
  if (table.genes.empty()) return tables;
  Chip& chip = tables.chip.emplace();
  chip.origin = "genes";
  for (std::size_t row = 0; row < table.ids.size(); ++row) {
    if (chip.probes.add(printable(table.ids[row])) == chip.genes.size())
      chip.genes.push_back(is_missing_name(table.genes[row]) ? "" : printable(table.genes[row]));
  }
  return tables;
}

/// Numbers become their shortest exact text, so that a sheet in memory is read as a file's is.
SheetColumn sheet_column(const SampleColumn& given) {
  SheetColumn column;
  column.name = printable(given.name);
  if (const auto* classes = std::get_if<std::span<const std::string>>(&given.values)) {
    column.cells = printable_names(*classes);
    column.holds = SheetColumn::Holds::classes;
    column.classes = printable_names(given.levels);
    const std::set<std::string> levels(column.classes.begin(), column.classes.end());
    for (const std::string& cell : column.cells) {
      if (levels.empty() || levels.contains(cell) || is_missing_name(cell)) continue;
      throw InputError(fmt::format("samples: {} is not a level of {}", quote(cell), column.name),
                       "List every class among its levels.");
    }
    return column;
  }
  for (const double number : std::get<std::span<const double>>(given.values))
    column.cells.push_back(std::isnan(number) ? "NA" : fmt::format("{}", number));
  return column;
}

}  // namespace

Tables tables_of_ranks(const GeneTable& ranks, std::span<const GeneSet> sets) {
  const std::string origin = "ranks";
  check_shape(ranks, origin);
  Tables tables = tables_with(ranks, sets);
  RankTable& table = tables.ranks.emplace_back();
  table.origin = origin;
  table.ids = printable_names(ranks.ids);
  for (const std::string& name : ranks.columns) {
    ScoreColumn& list = table.lists.emplace_back();
    list.name = name.empty() ? origin : printable(name);
    list.ranked_by = printable(ranks.ranked_by.empty() ? name : ranks.ranked_by);
    list.scores.resize(ranks.ids.size());
  }
  for_each_value(ranks, origin, [&](std::size_t row, std::size_t column, double value) {
    table.lists[column].scores[row] += value;
  });
  return tables;
}

Tables tables_of_expression(const GeneTable& expression, std::span<const SampleColumn> samples,
                            std::span<const GeneSet> sets) {
  const std::string origin = "expression";
  check_shape(expression, origin);
  Tables tables = tables_of_names(expression, sets);
  Matrix& matrix = tables.expression;
  matrix.samples = printable_names(expression.columns);
  const std::size_t width = matrix.samples.size();
  matrix.values.resize(matrix.ids.size() * width);
  for_each_value(expression, origin, [&](std::size_t row, std::size_t column, double value) {
    matrix.values[row * width + column] += value;
  });

  matrix.annotations.origin = "samples";
  if (samples.empty()) throw InputError("samples: there is no column", "Describe the samples.");
  for (const SampleColumn& column : samples) {
    const SheetColumn& added = matrix.annotations.columns.emplace_back(sheet_column(column));
    require(added.cells.size() == width, "samples",
            fmt::format("{} has {} for {}", added.name, counted(added.cells.size(), "value"),
                        counted(width, "sample")));
  }
  return tables;
}

Tables tables_of_names(const GeneTable& expression, std::span<const GeneSet> sets) {
  check_names(expression, "expression");
  Tables tables = tables_with(expression, sets);
  tables.expression.origin = "expression";
  tables.expression.ids = printable_names(expression.ids);
  return tables;
}

ListTables tables_of_lists(std::span<const GeneList> lists, const Background& background,
                           std::span<const GeneSet> sets) {
  const std::string origin = "genes";
  if (lists.empty())
    throw InputError("genes: there is no list", "Give at least one list of genes.");
  require(background.genes.size() == background.probes.size(), "background",
          "it has not as many genes as probes");
  Tables shared = tables_with({background.probes, {}, {}, background.genes}, sets);
  if (shared.chip) shared.chip->origin = "chip";
  ListTable table = {origin, origin, {}};
  for (const GeneList& list : lists)
    table.lists.push_back(
        {list.name.empty() ? origin : printable(list.name), printable_names(list.genes)});
  return {std::move(shared.sets),
          std::move(shared.chip),
          {"background", printable_names(background.ids)},
          {std::move(table)},
          {}};
}

}  // namespace permsea::api
