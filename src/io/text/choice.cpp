#include "io/text/choice.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/require.hpp"

namespace permsea::io {

Indices first_indices(std::size_t count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

void Choice::require_alike(const Origin& origin, const Question& question, const NameOf& name_of,
                           const Alike& alike) const {
  PERMSEA_REQUIRE(!left_.empty());
  const auto is_rival = [&](std::size_t other) { return !alike || !alike(left_[0], other); };
  if (std::any_of(left_.begin() + 1, left_.end(), is_rival)) {
    throw origin.error(fmt::format("cannot tell {}: {}", question.text, listed(left_, name_of)),
                       question.remedy);
  }
}

std::string listed(const Indices& items, const std::function<std::string(std::size_t)>& name_of) {
  constexpr std::size_t most = 12;
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) {
    text += (i == 0 ? "" : ", ") + name_of(items[i]);
  }
  return items.size() > most ? text + ", ..." : text;
}

}  // namespace permsea::io
