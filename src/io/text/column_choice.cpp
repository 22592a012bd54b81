#include "io/text/column_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/names.hpp"
#include "core/number.hpp"
#include "core/text.hpp"

namespace permsea::io {
namespace {

using Holds = Column::Holds;

InputError no_genes(const Origin& file) {
  return file.error("no column holds gene identifiers; row numbers are not taken for them",
                    "Export the table with its gene names, or name the column with `id_column`.");
}

/// The row numbers of a table that has since been sorted would pass for Entrez ids.
bool are_row_numbers(const Names& ids) {
  const auto could_number_a_row = [&](const std::string& id) {
    return parse_count(id).value_or(ids.size() + 1) <= ids.size();
  };
  return ids.size() > 3 && std::ranges::all_of(ids, could_number_a_row) &&
         distinct_names(ids).size() == ids.size();
}

}  // namespace

bool is_annotation_heading(const std::string& heading) {
  return is_gene_heading(heading) || lower_case(heading).ends_with("length") ||
         heading_is(heading, {"description", "desc", "chr", "chrom", "chromosome", "chromosomename",
                              "seqnames", "start", "startposition", "end", "endposition", "strand",
                              "unnamed0"});
}

std::size_t named_column(const Origin& file, const Layout& layout, const std::string& name,
                         const std::string& flag) {
  file.applies(flag);
  const Indices all = first_indices(layout.columns.size());
  for (const bool exact : {true, false}) {
    const Indices found = indices_where(all.size(), [&](std::size_t column) {
      const std::string heading = layout.name_of(column);
      return exact ? heading == name : lower_case(heading) == lower_case(name);
    });
    if (found.size() == 1) return found[0];
    if (found.size() > 1) {
      throw file.error(fmt::format("{} {} fits both column {} and column {}", flag, name,
                                   found[0] + 1, found[1] + 1),
                       "Give the column's position instead, or rename one of them.");
    }
  }
  const std::size_t position = parse_count(name).value_or(0);
  if (position >= 1 && position <= all.size()) return position - 1;
  throw file.error(fmt::format("{} {} is not one of its columns", flag, name),
                   fmt::format("Choose from: {}.", layout.names_of(all)));
}

bool holds_whole_numbers(const Column& column) {
  return std::ranges::all_of(column.sample, [](std::string_view cell) {
    if (cell.ends_with(".0") || cell.ends_with(",0")) cell.remove_suffix(2);
    return is_digits(cell) || !is_number(parse_number(cell).kind) || cell.find('+') < cell.size();
  });
}

bool could_be_levels(const Column& column) {
  return holds_whole_numbers(column) ||
         2 * distinct_names(column.sample).size() <= column.sample.size();
}

std::size_t known_in_sample(const Column& column, const Vocabulary& known) {
  NameIndex found;
  for (const std::string& cell : column.sample) {
    if (const auto name = known.known_in(cell); !name.empty()) found.add(name);
  }
  return found.size();
}

Indices gene_candidates(const Origin& file, const Layout& layout, const Vocabulary& known) {
  if (const std::string& name = file.options().id_column; !name.empty()) {
    Indices named = {named_column(file, layout, name, "`id_column`")};
    const auto has_symbols = [&](std::size_t index) {
      const Names& sample = layout.columns[index].sample;
      return are_symbols(Views(sample.begin(), sample.end()));
    };
    if (has_symbols(named[0])) return named;
    for (std::size_t index = 0; index < layout.columns.size(); ++index) {
      if (is_gene_heading(layout.columns[index].heading) && has_symbols(index))
        named.push_back(index);
    }
    return named;
  }
  Indices candidates;
  Indices texts;
  std::optional<std::size_t> leading;
  bool first = true;
  for (std::size_t index = 0; index < layout.columns.size(); ++index) {
    const Column& column = layout.columns[index];
    const bool numbers_probes = known.is_of_probes && !column.heading.empty();
    if (column.holds == Holds::nothing || (column.holds == Holds::row_numbers && !numbers_probes))
      continue;
    if (is_gene_heading(column.heading)) {
      candidates.push_back(index);
    } else if (column.holds == Holds::text) {
      texts.push_back(index);
    } else if (first && holds_whole_numbers(column)) {
      leading = index;
    }
    first = false;
  }
  candidates.insert(candidates.end(), texts.begin(), texts.end());
  if (leading) {
    // It could as well be a column of counts, which match Entrez ids by chance.
    const Column& column = layout.columns[*leading];
    const auto matches_less = [&](std::size_t other) {
      const std::size_t matched = known_in_sample(layout.columns[other], known);
      return matched < known_in_sample(column, known) &&
             (matched == 0 || !is_gene_heading(layout.columns[other].heading));
    };
    if ((layout.has_header && column.heading.empty()) ||
        std::ranges::all_of(candidates, matches_less)) {
      candidates.push_back(*leading);
    }
  }
  if (candidates.empty()) throw no_genes(file);
  return candidates;
}

std::size_t choose_genes(const Origin& file, const Layout& layout, const Indices& candidates,
                         const Table& table, const Vocabulary& known) {
  std::vector<IdColumn> columns;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    columns.push_back({layout.name_of(candidates[i]),
                       is_gene_heading(layout.columns[candidates[i]].heading),
                       Views(table.texts[i].begin(), table.texts[i].end())});
  }
  if (!file.options().id_column.empty()) {
    learn_symbols(columns.front().cells, columns, known);
    return 0;
  }
  const std::size_t chosen = best_matching(
      file, {"which column holds the genes", "Name it with `id_column`."}, columns, known);
  if (!(known.is_of_probes && columns[chosen].is_headed) && are_row_numbers(table.texts[chosen])) {
    throw no_genes(file);
  }
  return chosen;
}

Indices value_columns(const Layout& layout, const Indices& ids) {
  return indices_where(layout.columns.size(), [&](std::size_t index) {
    const Column& column = layout.columns[index];
    const bool row_names = index < ids[0] &&
                           (column.heading.empty() ? layout.has_header : column.heading == "X") &&
                           holds_whole_numbers(column);
    return column.holds == Holds::numbers && std::ranges::count(ids, index) == 0 && !row_names &&
           !is_annotation_heading(column.heading);
  });
}

void note_unused(const Origin& file, const Layout& layout, std::size_t genes,
                 const Indices& values) {
  const Indices unused = indices_where(layout.columns.size(), [&](std::size_t index) {
    return index != genes && layout.columns[index].holds != Holds::nothing &&
           !std::ranges::binary_search(values, index);
  });
  if (unused.empty()) return;
  file.note("unused-columns",
            fmt::format("{} of text or annotation not used: {}", counted(unused.size(), "column"),
                        layout.names_of(unused)));
}

}  // namespace permsea::io
