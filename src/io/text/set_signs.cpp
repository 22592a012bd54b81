#include "io/text/set_signs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/names.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "io/text/choice.hpp"

namespace permsea::io {
namespace {

/// 1, -1, or 0 if the cell gives no direction.
int sign_in(std::string_view cell) {
  const double weight = parse_number(cell).value;
  const std::string word = lower_case(cell);
  const auto begins = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts,
                               [&](std::string_view start) { return word.starts_with(start); });
  };
  if (weight < 0 || word == "-" || word == "dn" || begins({"down", "neg", "repress", "inhibit"}))
    return -1;
  return weight > 0 || word == "+" || begins({"up", "pos", "activat", "stimulat"}) ? 1 : 0;
}

}  // namespace

std::vector<int> signs_of(const Origin& file, const Layout& layout, const Grid& grid,
                          const Indices& sets, std::size_t genes) {
  const auto signs_in = [&](std::size_t column) {
    std::vector<int> signs;
    std::ranges::transform(grid.column(column), std::back_inserter(signs), sign_in);
    return signs;
  };
  Indices found;
  for (std::size_t column = 0; column < layout.columns.size(); ++column) {
    const bool may_sign =
        !layout.has_header || heading_is(layout.columns[column].heading,
                                         {"weight", "weights", "mor", "sign", "direction",
                                          "regulation", "mode", "effect", "type", "coefficient"});
    if (column == genes || std::ranges::count(sets, column) > 0 || !may_sign) continue;
    const std::vector<int> signs = signs_in(column);
    if (std::ranges::count(signs, -1) > 0 &&
        4 * std::ranges::count(signs, 0) < 3 * std::ssize(signs))
      found.push_back(column);
  }
  if (found.empty()) return {};
  const std::size_t column = Choice(found).decide(
      file, {"which column gives the members' directions", "Keep only one of them."},
      layout.namer(),
      [&](std::size_t one, std::size_t other) { return signs_in(one) == signs_in(other); });
  file.note("signed-sets",
            fmt::format("the members' directions are from {}; the sizes of weights are not used",
                        layout.name_of(column)));
  return signs_in(column);
}

void drop_conflicts(const Origin& file, std::span<ListedSet> sets) {
  std::size_t dropped = 0;
  for (ListedSet& set : sets) {
    std::map<std::uint32_t, std::ptrdiff_t> ups;
    for (const std::uint32_t id : set.down) --ups[id];
    for (const std::uint32_t id : set.members) {
      if (ups.contains(id)) ++ups[id];
    }
    std::erase_if(ups, [](const auto& entry) { return entry.second == 0; });
    dropped += ups.size();
    for (auto* ids : {&set.members, &set.down})
      std::erase_if(*ids, [&](std::uint32_t id) { return ups.contains(id); });
  }
  if (dropped > 0)
    file.note("signed-sets",
              counted(dropped, "member") + " left out, being given in both directions");
}

}  // namespace permsea::io
