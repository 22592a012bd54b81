#include "io/text/grid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/number.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"

namespace permsea::io {

std::size_t Grid::width() const {
  return rows.empty() ? 0 : std::ranges::max(rows, {}, &Row::size).size;
}

Views Grid::column(std::size_t index) const {
  Views views;
  views.reserve(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) views.emplace_back(text(row, index));
  return views;
}

std::size_t Grid::distinct_in(std::size_t column) const {
  std::vector<bool> met(texts.size());
  for (std::size_t row = 0; row < rows.size(); ++row) met[at(row, column)] = true;
  return std::count(met.begin() + 1, met.end(), true);
}

Views members_in(std::string_view cell, bool at_slashes) {
  Views names = joined_names(cell, at_slashes);
  if (names.empty()) return {cell};
  if (names.size() == 2 && cell.find(',') != std::string_view::npos) {
    const Number weight = parse_number(names[1]);
    const bool are_entrez_ids = is_digits(names[0]) && is_digits(names[1]) && weight.value > 1;
    if (is_number(weight.kind) && !are_entrez_ids) names.pop_back();
  }
  return names;
}

Members::Members(const Origin& file, const Grid& grid, const Vocabulary& data,
                 Collection& collection)
    : file_(file), grid_(grid), data_(data), collection_(collection), ids_(grid.texts.size()) {
  for (const std::string& text : grid.texts.names()) {
    is_gene_.push_back(data.has(text) || (!joined_names(text, true).empty() &&
                                          data.count(members_in(text, true)) > 0));
  }
}

void Members::add(std::size_t set, std::uint32_t cell, bool at_slashes) {
  std::vector<std::uint32_t>& members = collection_.sets[set].members;
  if (ids_[cell] != 0) return members.push_back(ids_[cell] - 1);
  const std::string& text = grid_.text(cell);
  const std::string& rule = file_.options().joined_names;
  // Without a known name in it, the cell may be one name that has a comma.
  const bool may_split = rule.empty() ? is_gene(cell) && !data_.has(text) : rule != "keep";
  if (const Views names = may_split ? members_in(text, at_slashes) : Views(); names.size() > 1) {
    joined_.push_back(quote(text));
    for (const std::string_view name : names) {
      if (rule != "drop") collection_.add_member(set, name);
    }
    return;
  } else if (names.size() == 1 && names[0] != text) {
    return collection_.add_member(set, names[0]);
  }
  const std::size_t before = members.size();
  collection_.add_member(set, text);
  if (members.size() > before) ids_[cell] = members.back() + 1;
}

void Members::add_signed(std::size_t set, std::uint32_t cell, double sign) {
  ListedSet& listed = collection_.sets[set];
  const std::ptrdiff_t before = std::ssize(listed.members);
  add(set, cell, true);
  if (sign < 0)
    listed.down.insert(listed.down.end(), listed.members.begin() + before, listed.members.end());
}

void Members::note_joined() const {
  if (joined_.empty()) return;
  file_.note("joined-names",
             fmt::format("{} with several genes {}: {}", counted(joined_.size(), "cell"),
                         file_.options().joined_names == "drop"
                             ? "left out"
                             : "read as all of them (see `joined_names`)",
                         examples(joined_)));
}

}  // namespace permsea::io
