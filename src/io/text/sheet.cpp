#include "io/text/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/names.hpp"
#include "core/text.hpp"
#include "io/text/cls.hpp"
#include "io/text/column_choice.hpp"
#include "io/text/sample_names.hpp"

namespace permsea::io {
namespace {

/// "T" for both "T1" and "T12".
std::string without_digits(std::string name) {
  std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
  return name;
}

/// A column that is named like a sample may be one that the sheet forgot, and gets a warning.
void mention_left_out(const Origin& file, const Names& columns, const Indices& kept) {
  NameIndex kinds;
  for (const std::size_t column : kept) kinds.add(without_digits(columns[column]));
  std::array<Names, 2> left_out;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (std::ranges::binary_search(kept, column)) continue;
    left_out[kinds.find(without_digits(columns[column])) ? 1 : 0].push_back(columns[column]);
  }
  if (const Names& others = left_out[0]; !others.empty()) {
    file.note(
        "unlisted-columns",
        fmt::format("{} of the expression matrix not used, as no sample here has that name: {}",
                    counted(others.size(), "column"), examples(others)));
  }
  if (const Names& alike = left_out[1]; !alike.empty()) {
    file.warn("unlisted-samples",
              fmt::format("{} of the expression matrix left out, having no row here: {}",
                          counted(alike.size(), "sample"), examples(alike)));
  }
}

bool reads_as_annotation(const std::string& heading) {
  return says_any(heading, {"chr", "start", "end", "pos", "strand", "length", "width", "gc", "gene",
                            "version", "mean"});
}

/// A CLS file names no sample, so only its count and the headings can tell them from annotation.
MatchedSheet read_labels(TextFile& file, const Names& columns) {
  Indices samples = first_indices(columns.size());
  const std::size_t labelled = count_labelled(file);
  if (labelled < columns.size() && file.options().sample_columns.empty()) {
    Indices fewer = samples;
    std::erase_if(fewer, [&](std::size_t column) { return reads_as_annotation(columns[column]); });
    if (fewer.size() == labelled) samples = fewer;
  }
  Sheet sheet = read_cls(file, samples.size());
  mention_left_out(file, columns, samples);
  return {samples, std::move(sheet)};
}

/// A column of the sheet, and how its cells are found among the columns of the matrix.
struct Reading {
  std::size_t column;
  Framing framing;  ///< Its last place is that of the heading, which may be a first sample.
};

Reading choose_names(const Origin& file, const Layout& layout, const Table& table,
                     const Names& columns) {
  const std::string& named = file.options().sample_id_column;
  const Indices candidates = named.empty()
                                 ? first_indices(layout.columns.size())
                                 : Indices{named_column(file, layout, named, "`sample_id_column`")};
  std::vector<Reading> readings;
  const auto matched = [&](std::size_t i) { return count_matched(readings[i].framing.places); };
  const auto cells_of = [&](std::size_t column) {
    Names cells = table.texts[column];
    cells.push_back(layout.columns[column].heading);
    return cells;
  };
  std::size_t most = 0;
  for (const std::size_t column : candidates) {
    readings.push_back({column, {"", match_whole_names(cells_of(column), columns)}});
    most = std::max(most, matched(readings.size() - 1));
  }
  for (const std::size_t column : candidates) {
    // The number of a row or a replicate is in many a name, and says nothing of it.
    const Column& listed = layout.columns[column];
    const bool may_name =
        !named.empty() || listed.holds == Column::Holds::text || is_sample_heading(listed.heading);
    if (2 * most > table.rows || !may_name) continue;
    // A heading such as "sample" is part of many a name too.
    Names cells = cells_of(column);
    if (is_sample_heading(listed.heading) || listed.heading.empty()) cells.back() = "\t";
    for (Framing& framing : match_framed_names(cells, columns))
      readings.push_back({column, std::move(framing)});
  }
  Choice choice(first_indices(readings.size()));
  choice.prefer(matched)
      .prefer([&](std::size_t i) { return readings[i].framing.pattern.empty(); })
      .prefer([&](std::size_t i) {
        return is_sample_heading(layout.columns[readings[i].column].heading);
      })
      .prefer([&](std::size_t i) {
        return layout.columns[readings[i].column].holds != Column::Holds::row_numbers;
      });
  const bool is_one_column =
      readings[choice.left()[0]].column == readings[choice.left().back()].column;
  return readings[choice.decide(
      file,
      is_one_column
          ? Question{"which columns of the expression matrix are its samples",
                     "Choose them with `sample_columns`, as in `sample_columns='LFQ intensity *'`."}
          : Question{"which column names the samples", "Name it with `sample_id_column`."},
      [&](std::size_t i) {
        return is_one_column ? quote(readings[i].framing.pattern)
                             : layout.name_of(readings[i].column);
      },
      [&](std::size_t one, std::size_t other) {
        return readings[one].framing.places == readings[other].framing.places;
      })];
}

/// Row numbers match samples that are numbered whatever the order of the rows. So they are not
/// believed beside a column that gives the samples other names.
void require_real_names(const Origin& file, const Layout& layout, const Table& table,
                        std::size_t chosen) {
  const Column& names = layout.columns[chosen];
  if (!file.options().sample_id_column.empty() || is_sample_heading(names.heading) ||
      !counts_rows(Views(table.texts[chosen].begin(), table.texts[chosen].end())) ||
      (!names.heading.empty() &&
       !heading_is(names.heading, {"x", "unnamed0", "index", "row", "no"})))
    return;
  for (std::size_t column = 0; column < layout.columns.size(); ++column) {
    const Column& other = layout.columns[column];
    if (column == chosen || distinct_names(table.texts[column]).size() < table.rows ||
        table.texts[column] == table.texts[chosen] ||
        (other.holds != Column::Holds::text && !is_sample_heading(other.heading)))
      continue;
    throw file.error(
        fmt::format("its row numbers match the columns of the expression matrix, but {} names the "
                    "samples otherwise: {}",
                    layout.name_of(column), examples(table.texts[column])),
        fmt::format("Give the matrix those names. If the numbers are the names, pass "
                    "`sample_id_column={}`.",
                    chosen + 1));
  }
}

/// For each of `columns`, its rows among the `listed` names.
std::vector<Indices> rows_of(const Origin& file, const Names& columns, const Names& listed,
                             const Places& places) {
  std::vector<Indices> rows(columns.size());
  Names extra;
  Names respelled;
  for (std::size_t row = 0; row < listed.size(); ++row) {
    const std::optional<std::size_t> place = places[row];
    if (!place) {
      extra.push_back(listed[row]);
      continue;
    }
    if (!rows[*place].empty() && listed[rows[*place][0]] != listed[row]) {
      throw file.error(fmt::format("sample {} has two rows", listed[row]), "Remove one of them.");
    }
    rows[*place].push_back(row);
    if (listed[row] != columns[*place]) respelled.push_back(listed[row] + " as " + columns[*place]);
  }
  Names absent;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (rows[column].empty()) absent.push_back(columns[column]);
  }
  // Names that are left over on both sides are most likely misspelt.
  if (!absent.empty() && !extra.empty()) {
    const InputError error = file.error(
        fmt::format("no row for {} of the expression matrix: {}; its unmatched rows are {}",
                    counted(absent.size(), "sample"), examples(absent), examples(extra)),
        "Spell the names alike, remove the rows that have no column, or choose the columns with "
        "`sample_columns`.");
    if (columns.size() - absent.size() < 2) throw NoSampleNamed(error);
    throw InputError(error);
  }
  if (!respelled.empty()) {
    file.note("sample-spelling",
              fmt::format("{} matched in spite of case, punctuation or added text: {}",
                          counted(respelled.size(), "sample"), examples(respelled)));
  }
  if (!extra.empty()) {
    file.warn("extra-samples", fmt::format("{} not in the expression matrix: {}",
                                           counted(extra.size(), "sample"), examples(extra)));
  }
  return rows;
}

MatchedSheet read_named_rows(TextFile& file, const Names& columns) {
  if (distinct_names(columns).size() != columns.size()) {
    throw file.error("the expression matrix repeats a sample name, so rows cannot be matched to it",
                     "Give its columns distinct names, or use a CLS file.");
  }
  const Layout layout = read_layout(file, detect_delimiter(file), Header::always);
  const Indices all = first_indices(layout.columns.size());
  if (all.size() < 2) {
    throw file.error("this is neither a CLS file nor a sample sheet",
                     "Give a row for each sample, with its name and its class.");
  }
  Table table = read_table(file, layout, all, {}, 1);
  const auto [names, framing] = choose_names(file, layout, table, columns);
  require_real_names(file, layout, table, names);
  const bool has_header = !framing.places.back();
  if (!has_header) {
    for (const std::size_t column : all)
      table.texts[column].push_back(layout.columns[column].heading);
  }
  if (has_header && names != 0)
    file.note("sample-id-column", "sample names from " + layout.name_of(names));

  MatchedSheet matched = {{}, {file.name(), {}}};
  std::vector<Indices> rows = rows_of(file, columns, table.texts[names], framing.places);
  matched.samples = indices_where(rows.size(), [&](std::size_t i) { return !rows[i].empty(); });
  rows = picked(rows, matched.samples);
  if (std::ranges::any_of(rows, [](const Indices& own) { return own.size() > 1; }))
    file.note("repeated-samples",
              "some samples have several rows, as for lanes or runs. Each is still one sample");
  mention_left_out(file, columns, matched.samples);
  for (const std::size_t column : all) {
    const bool row_names = column < names && layout.columns[column].heading.empty();
    if (column == names || row_names || layout.columns[column].holds == Column::Holds::nothing)
      continue;
    SheetColumn& kept = matched.sheet.columns.emplace_back();
    kept.name = has_header ? layout.name_of(column) : fmt::format("column{}", column + 1);
    for (const Indices& own : rows) {
      const Names cells = picked(table.texts[column], own);
      kept.cells.push_back(cells[0]);
      if (kept.flaw || std::ranges::count(cells, cells[0]) == std::ssize(cells)) continue;
      kept.flaw = file.error(fmt::format("sample {} has two rows or more, which differ in {}: {}",
                                         table.texts[names][own[0]], kept.name, examples(cells)),
                             "Make them agree, or keep one of them.");
    }
  }
  return matched;
}

}  // namespace

MatchedSheet read_sheet(TextFile& file, const Names& columns) {
  return is_cls(file) ? read_labels(file, columns) : read_named_rows(file, columns);
}

}  // namespace permsea::io
