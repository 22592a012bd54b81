#include "core/collection.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/number.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"
#include "permsea/error.hpp"

namespace permsea {

std::size_t Collection::add_set(const std::string& origin, std::size_t line, std::string_view name,
                                std::string_view description) {
  if (name.empty()) {
    throw InputError(origin + ":" + std::to_string(line) + ": a gene set has no name",
                     "Name it, or remove it.");
  }
  origins.add(origin);
  limits::sets.check(sets.size() + 1, origin);
  sets.push_back({printable(name), printable(description), origin, line, {}});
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
  if (names_no_gene(id)) return;
  sets[set].members.push_back(ids.add(id));
  limits::members.check(++members_, sets[set].origin);
  limits::genes.check(ids.size(), sets[set].origin);
}

}  // namespace permsea
