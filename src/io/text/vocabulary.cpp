#include "io/text/vocabulary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>

#include "core/number.hpp"
#include "core/sort_distinct.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"

namespace permsea::io {
namespace {

/// A column that matches this share of what the best one does is of the same kind.
constexpr double near_best = 0.8;

/// The known identifiers of a column.
struct Overlap {
  NameIndex keys;
  std::size_t exact = 0;  ///< Those of them that need no forgiving.
};

Overlap overlap_of(const Views& cells, const Vocabulary& known, bool at_slashes) {
  Overlap overlap;
  const auto count = [&](std::string_view name) {
    if (!known.has(name)) return false;
    const std::size_t before = overlap.keys.size();
    if (overlap.keys.add(loose_key(name)) == before && known.has_exactly(name)) ++overlap.exact;
    return true;
  };
  const NameIndex distinct = distinct_names(cells);
  for (const std::string& cell : distinct.names()) {
    if (count(cell)) continue;
    for (const std::string_view name : joined_names(cell, at_slashes)) count(name);
  }
  return overlap;
}

/// If nearly every cell is such as id|symbol, with its known name always in one place: that place.
std::optional<std::size_t> place_of_genes(const Names& ids, const Vocabulary& known) {
  std::optional<std::size_t> place;
  std::size_t joined = 0;
  for (const std::string& id : ids) {
    const Views names = joined_names(id);
    joined += names.size() > 1 ? 1 : 0;
    const auto found = std::ranges::find_if(names, [&](auto name) { return known.has(name); });
    if (found == names.end()) continue;
    if (place && *place != std::size_t(found - names.begin())) return std::nullopt;
    place = found - names.begin();
  }
  return ids.size() >= 10 && 10 * joined >= 9 * ids.size() ? place : std::nullopt;
}

bool is_of_aliases(const IdColumn& column) {
  return says_any(column.name, {"alias", "synonym", "nickname"});
}

/// Whether nearly every id has one name in `names`, which few other ids share.
bool renames(const Views& ids, const Views& names) {
  NameIndex met;
  NameIndex distinct;
  Views firsts;
  std::size_t changes = 0;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (names_no_gene(ids[row]) || names_no_gene(names[row])) continue;
    const std::size_t id = met.add(ids[row]);
    if (id == firsts.size()) distinct.add(firsts.emplace_back(names[row]));
    changes += firsts[id] != names[row] ? 1 : 0;
  }
  return 20 * changes <= ids.size() && 3 * distinct.size() > met.size();
}

}  // namespace

bool says_any(std::string_view heading, std::initializer_list<std::string_view> words) {
  const std::string lower = lower_case(heading);
  return std::ranges::any_of(words,
                             [&](std::string_view word) { return lower.find(word) != npos; });
}

Views parts_of(std::string_view cell, std::string_view separators) {
  Views parts;
  for (std::size_t at = 0; at < cell.size();) {
    const std::size_t end = std::min(cell.find_first_of(separators, at), cell.size());
    std::string_view part = cell.substr(at, end - at);
    while (part.starts_with(' ')) part.remove_prefix(1);
    while (part.ends_with(' ')) part.remove_suffix(1);
    if (!part.empty()) parts.push_back(part);
    at = end + 1;
  }
  return parts;
}

Views joined_names(std::string_view cell, bool at_slashes) {
  const auto could_join = [](char c) { return c == ';' || c == ',' || c == '|' || c == '/'; };
  if (std::ranges::none_of(cell, could_join) || without_suffix(cell) != cell) return {};
  Views parts = parts_of(cell, at_slashes || cell.find("//") != npos ? ";,|/" : ";,|");
  if (parts.size() == 1 && parts[0] == cell) parts.clear();
  return parts;
}

void Vocabulary::add(std::string_view name) {
  if (names_no_gene(name)) return;
  const std::size_t before = exact_.size();
  if (exact_.add(name) == before && match_ == Match::loose) keys_.add(loose_key(name));
}

bool Vocabulary::has(std::string_view name) const {
  return has_exactly(name) || (match_ == Match::loose && keys_.find(loose_key(name)));
}

std::string_view Vocabulary::known_in(std::string_view cell, bool at_slashes) const {
  if (has(cell)) return cell;
  for (const std::string_view name : joined_names(cell, at_slashes)) {
    if (has(name)) return name;
  }
  return {};
}

bool counts_rows(const Views& cells) {
  std::vector<std::size_t> numbers;
  for (const std::string_view cell : cells) {
    if (names_no_gene(cell)) continue;
    const auto number = parse_count(cell);
    if (!number) return false;
    numbers.push_back(*number);
  }
  sort_distinct(numbers);
  // Filtering a table leaves gaps. Entrez ids lie thousands of times further apart.
  return numbers.size() > 3 && numbers.back() - numbers.front() < 3 * numbers.size();
}

void learn_symbols(const Views& ids, const std::vector<IdColumn>& columns,
                   const Vocabulary& known) {
  if (known.symbols == nullptr || are_symbols(ids)) return;
  const Indices fitting = indices_where(columns.size(), [&](std::size_t i) {
    return !is_of_aliases(columns[i]) && are_symbols(columns[i].cells) &&
           renames(ids, columns[i].cells);
  });
  if (fitting.empty()) return;
  Choice choice(fitting);
  choice.prefer([&](std::size_t i) { return says_any(columns[i].name, {"symbol"}); })
      .prefer([&](std::size_t i) { return columns[i].is_headed; });
  const Views& symbols = columns[choice.left().front()].cells;
  for (std::size_t row = 0; row < ids.size(); ++row) known.symbols->add(ids[row], symbols[row]);
}

std::size_t best_matching(const Origin& origin, const Question& question,
                          const std::vector<IdColumn>& columns, const Vocabulary& known,
                          bool at_slashes) {
  if (columns.size() == 1) return 0;
  std::vector<Overlap> overlaps;
  overlaps.reserve(columns.size());
  for (const IdColumn& column : columns)
    overlaps.push_back(overlap_of(column.cells, known, at_slashes));
  // An alias of one gene is often the name of another, so aliases match more than they should.
  const auto matched = [&](std::size_t i) {
    return overlaps[i].keys.size() * (is_of_aliases(columns[i]) ? 0.1 : 1);
  };

  // Numbers that count rows match Entrez ids by chance, so they yield to any sign of real genes.
  const auto may_be_genes = [&](std::size_t i) {
    return (matched(i) > 0 || columns[i].is_headed) &&
           (known.is_of_probes || says_any(columns[i].name, {"gene", "entrez"}) ||
            !counts_rows(columns[i].cells));
  };
  // Ensembl ids and symbols are two ways to name the same rows. Ligands and receptors are not.
  const auto agree = [&](std::size_t one, std::size_t other) {
    std::size_t compared = 0;
    std::size_t moved = 0;
    for (std::size_t row = 0; row < columns[one].cells.size(); ++row) {
      const std::string mine = loose_key(known.known_in(columns[one].cells[row], at_slashes));
      if (!overlaps[other].keys.find(mine)) continue;
      ++compared;
      moved += mine != loose_key(known.known_in(columns[other].cells[row], at_slashes)) ? 1 : 0;
    }
    return 2 * moved <= compared || 10 * compared < overlaps[one].keys.size();
  };
  Choice choice(first_indices(columns.size()));
  choice.prefer(may_be_genes)
      .prefer(matched, near_best)
      .prefer([&](std::size_t i) { return columns[i].is_headed; })
      .prefer([&](std::size_t i) { return overlaps[i].exact; }, near_best)
      .require_alike(
          origin, question, [&](std::size_t i) { return columns[i].name; }, agree);
  const std::size_t best = choice.prefer(matched).left()[0];
  learn_symbols(columns[best].cells, columns, known);
  return best;
}

Names best_gene_names(const Origin& origin, const GeneColumns& var, const Vocabulary& known) {
  std::vector<IdColumn> all;
  for (const auto& [heading, names] : var)
    all.push_back({heading, is_gene_heading(heading), {names.begin(), names.end()}});
  const auto matched = [&](const IdColumn& column) {
    return overlap_of(column.cells, known, false).keys.size();
  };
  std::vector<IdColumn> better;
  if (var.size() > 1 && origin.options().id_column.empty()) {
    const std::size_t of_index = matched(all.front());
    std::ranges::copy_if(all, std::back_inserter(better),
                         [&](const IdColumn& column) { return matched(column) > 2 * of_index; });
  }
  const Question question = {"which column of var holds the genes", "Name it with `id_column`."};
  const IdColumn& best =
      better.empty() ? all.front() : better[best_matching(origin, question, better, known)];
  learn_symbols(best.cells, all, known);
  if (better.empty()) return var.front().second;
  origin.note("id-column", fmt::format("genes from the column {} of var", best.name));
  return {best.cells.begin(), best.cells.end()};
}

void resolve_joined_names(const Origin& origin, Names& ids, const Vocabulary& known) {
  const std::string& rule = origin.options().joined_names;
  if (rule == "keep") return;
  const std::optional<std::size_t> place = place_of_genes(ids, known);
  Names changes;
  for (std::string& id : ids) {
    const Views names = joined_names(id);
    if (names.empty()) continue;
    std::string_view gene = known.known_in(id);
    if (gene.empty() && place && *place < names.size() && !names_no_gene(names[*place]) &&
        names[*place] != "?")
      gene = names[*place];
    // Without a known name in it, the cell may be one name that has a comma.
    if (rule.empty() && (gene.empty() || gene == id)) continue;
    if (gene.empty() || gene == id) gene = names[0];
    const std::string chosen(rule == "drop" && names.size() > 1 ? "" : gene);
    changes.push_back(chosen.empty() ? quote(id) : fmt::format("{} as {}", quote(id), chosen));
    id = chosen;
  }
  if (changes.empty()) return;
  origin.note("joined-names",
              fmt::format("{} with several names {}: {}", counted(changes.size(), "cell"),
                          rule == "drop" ? "left without a gene"
                                         : "read as the first that matches (see `joined_names`)",
                          examples(changes)));
}

}  // namespace permsea::io
