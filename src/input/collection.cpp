#include "input/collection.hpp"

#include <algorithm>

#include "input/cells.hpp"
#include "input/limits.hpp"
#include "input/number.hpp"

namespace permsea::input {

std::size_t Collection::add_set(const TextFile& file, std::size_t line, std::string_view name,
                                std::string_view description) {
  if (name.empty()) throw file.error(line, "a gene set has no name", "Name it, or remove it.");
  limits::sets.check(sets.size() + 1, file.name());
  sets.push_back({printable(name), printable(description), file.name(), line, {}});
  return sets.size() - 1;
}

void Collection::describe(std::size_t set, std::string_view description) {
  sets[set].description = printable(description);
}

void Collection::add_member(std::size_t set, std::string_view id) {
  if (const auto comma = std::ranges::find(id, ','); comma != id.end()) {
    const std::string_view weight(comma + 1, id.end());
    if (is_number(parse_number(weight).kind)) id = {id.begin(), comma};
  }
  if (is_missing_name(id)) return;
  sets[set].members.push_back(ids.add(id));
  limits::members.check(++members_, sets[set].file);
  limits::genes.check(ids.size(), sets[set].file);
}

}  // namespace permsea::input
