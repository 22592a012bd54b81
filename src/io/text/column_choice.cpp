// The part of layout.hpp that picks columns by their headings and content.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/names.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "io/text/layout.hpp"

namespace permsea::io {
namespace {

using Holds = Column::Holds;

/// Entrez ids and other numbers that name things, also as a data frame writes them: 1200.0.
bool holds_whole_numbers(const Column& column) {
  return std::ranges::all_of(column.sample, [](std::string_view cell) {
    if (cell.ends_with(".0") || cell.ends_with(",0")) cell.remove_suffix(2);
    return is_digits(cell) || !is_number(parse_number(cell).kind) || cell.find('+') < cell.size();
  });
}

InputError no_genes(const TextFile& file) {
  return file.error("no column holds gene identifiers; row numbers are not taken for them",
                    "Export the table with its gene names, or name the column with --id-column.");
}

/// The columns that could hold genes, the likeliest first.
std::vector<std::size_t> gene_candidates(const Layout& layout) {
  std::vector<std::size_t> headed;
  std::vector<std::size_t> texts;
  std::vector<std::size_t> leading;
  bool first = true;
  for (std::size_t index = 0; index < layout.columns.size(); ++index) {
    const Column& column = layout.columns[index];
    if (column.holds == Holds::nothing || column.holds == Holds::row_numbers) continue;
    if (is_gene_heading(column.heading)) {
      headed.push_back(index);
    } else if (column.holds == Holds::text) {
      texts.push_back(index);
    } else if (first && holds_whole_numbers(column)) {
      leading.push_back(index);
    }
    first = false;
  }
  headed.insert(headed.end(), texts.begin(), texts.end());
  headed.insert(headed.end(), leading.begin(), leading.end());
  return headed;
}

}  // namespace

std::optional<std::size_t> Layout::find(std::initializer_list<std::string_view> plain) const {
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (heading_is(columns[index].heading, plain)) return index;
  }
  return std::nullopt;
}

std::string Layout::name_of(std::size_t column) const {
  const std::string& heading = columns[column].heading;
  return heading.empty() ? fmt::format("column{}", column + 1) : heading;
}

std::string Layout::names_of(const std::vector<std::size_t>& chosen) const {
  constexpr std::size_t most = 12;
  std::string text;
  for (std::size_t i = 0; i < std::min(chosen.size(), most); ++i) {
    text += (i == 0 ? "" : ", ") + name_of(chosen[i]);
  }
  return chosen.size() > most ? text + ", ..." : text;
}

std::size_t named_column(const TextFile& file, const Layout& layout, const std::string& name,
                         const std::string& flag) {
  std::vector<std::size_t> all(layout.columns.size());
  std::iota(all.begin(), all.end(), 0);
  for (const bool exact : {true, false}) {
    std::vector<std::size_t> found;
    std::ranges::copy_if(all, std::back_inserter(found), [&](std::size_t column) {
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

std::size_t gene_column(const TextFile& file, const Layout& layout, const GeneColumn& wanted) {
  if (!wanted.name.empty()) return named_column(file, layout, wanted.name, "--id-column");
  const std::vector<std::size_t> candidates = gene_candidates(layout);
  if (candidates.empty()) {
    throw no_genes(file);
  }
  if (!wanted.is_known) return candidates[0];
  // With both Ensembl ids and symbols, say, take the kind that the sets use.
  const auto known = [&](std::size_t column) {
    return std::ranges::count_if(layout.columns[column].sample, wanted.is_known);
  };
  return known(candidates[0]) > 0 ? candidates[0]
                                  : *std::ranges::max_element(candidates, {}, known);
}

void refuse_row_numbers(const TextFile& file, const std::vector<std::string>& ids,
                        const GeneColumn& wanted) {
  const auto could_number_a_row = [&](const std::string& id) {
    return parse_count(id).value_or(ids.size() + 1) <= ids.size();
  };
  if (wanted.name.empty() && ids.size() > 3 && std::ranges::all_of(ids, could_number_a_row)) {
    NameIndex distinct;
    for (const std::string& id : ids) distinct.add(id);
    if (distinct.size() == ids.size()) throw no_genes(file);
  }
}

std::vector<std::size_t> value_columns(const Layout& layout, std::size_t genes) {
  std::vector<std::size_t> chosen;
  for (std::size_t index = 0; index < layout.columns.size(); ++index) {
    const Column& column = layout.columns[index];
    const bool row_names = index < genes &&
                           (column.heading.empty() ? layout.has_header : column.heading == "X") &&
                           holds_whole_numbers(column);
    const bool annotates = is_gene_heading(column.heading) ||
                           heading_is(column.heading, {"description", "desc", "chr", "chromosome",
                                                       "start", "end", "length", "unnamed0"});
    if (column.holds == Holds::numbers && index != genes && !row_names && !annotates) {
      chosen.push_back(index);
    }
  }
  return chosen;
}

void note_unused(const TextFile& file, const Layout& layout, std::size_t genes,
                 const std::vector<std::size_t>& values) {
  std::vector<std::size_t> unused;
  for (std::size_t index = 0; index < layout.columns.size(); ++index) {
    if (index != genes && layout.columns[index].holds != Holds::nothing &&
        !std::ranges::binary_search(values, index)) {
      unused.push_back(index);
    }
  }
  if (unused.empty()) return;
  file.note("unused-columns",
            fmt::format("{} of text or annotation not used: {}", counted(unused.size(), "column"),
                        layout.names_of(unused)));
}

}  // namespace permsea::io
