#include "core/shown_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "core/spelling.hpp"

namespace permsea {
namespace {

bool is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }

bool has_long_number(std::string_view name) {
  for (; name.size() >= 3; name.remove_prefix(1)) {
    if (is_digits(name.substr(0, 3))) return true;
  }
  return false;
}

/// GO:0006915, R-HSA-109581, hsa04210, WP254, 5991454.
bool is_set_accession(std::string_view name) {
  return name.size() >= 3 && is_digits(name.substr(name.size() - 2)) &&
         name.find(' ') == name.npos && std::ranges::count_if(name, is_letter) <= 8;
}

bool could_be_title(std::string_view description) {
  return description.size() <= 200 && std::ranges::count_if(description, is_letter) > 3 &&
         description.find("://") == description.npos;
}

}  // namespace

bool are_symbols(std::span<const std::string_view> names) {
  std::size_t filled = 0;
  std::size_t phrases = 0;
  std::size_t words = 0;
  for (const std::string_view name : names) {
    if (names_no_gene(name)) continue;
    ++filled;
    if (name.find(' ') != name.npos) {
      ++phrases;
    } else if (name.size() > 1 && is_letter(name[0]) && is_letter(name[1]) &&
               !has_long_number(name)) {
      ++words;
    }
  }
  // Half of a genome's symbols are such as Gm10222 and LINC01128.
  return 4 * words > filled && 4 * phrases < filled;
}

void GeneSymbols::add(std::string_view id, std::string_view symbol) {
  if (names_no_gene(id) || names_no_gene(symbol) || id == symbol) return;
  if (ids_.add(without_suffix(id)) == symbols_.size()) symbols_.emplace_back(symbol);
}

std::string_view GeneSymbols::of(std::string_view id) const {
  const auto found = symbols_.empty() ? std::nullopt : ids_.find(without_suffix(id));
  return found ? std::string_view(symbols_[*found]) : std::string_view();
}

std::vector<std::string> GeneSymbols::of_each(std::span<const std::string> ids) const {
  std::vector<std::string> shown;
  if (std::ranges::all_of(ids, [&](const std::string& id) { return of(id).empty(); })) return shown;
  for (const std::string& id : ids) shown.emplace_back(of(id).empty() ? id : of(id));
  return shown;
}

std::vector<std::string> titles_of(std::span<const std::string> names,
                                   std::span<const std::string> descriptions) {
  std::vector<std::string> titles(names.begin(), names.end());
  std::unordered_map<std::string_view, std::vector<std::size_t>> described;
  for (std::size_t set = 0; set < names.size(); ++set) {
    if (is_set_accession(names[set]) && could_be_title(descriptions[set]))
      described[descriptions[set]].push_back(set);
  }
  for (const auto& [text, sets] : described) {
    if (sets.size() > 1) continue;  // It names their source or their kind.
    std::string& title = titles[sets.front()];
    title = text.find(title) == text.npos ? fmt::format("{} ({})", text, title) : std::string(text);
  }
  return titles;
}

}  // namespace permsea
