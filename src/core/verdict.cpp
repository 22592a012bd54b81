#include "core/verdict.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace permsea {
namespace {

using Rows = std::span<const SetResult* const>;
using Indices = std::vector<std::uint32_t>;

/// Of log10 p. Counted p-values near their floor differ this much by chance, and by how much of a
/// set's null has its sign.
constexpr double near_tie = 1;
/// Larger p-values are counted well, so they tie with none.
constexpr double largest_tied = -2;

/// Orders the sets of one verdict and direction, and returns their least log10 p.
double order_side(Rows rows, Indices& side) {
  const auto log10_p = [&](std::uint32_t i) { return rows[i]->log10_pval; };
  if (!std::ranges::is_sorted(side, {}, log10_p)) std::ranges::stable_sort(side, {}, log10_p);
  const double least = side.empty() ? 1 : log10_p(side.front());
  for (auto first = side.begin(); first != side.end() && log10_p(*first) <= largest_tied;) {
    const double limit = std::min(log10_p(*first) + near_tie, largest_tied);
    const auto end = std::ranges::upper_bound(first, side.end(), limit, {}, log10_p);
    std::ranges::stable_sort(first, end, {}, [&](std::uint32_t i) {
      return std::isnan(rows[i]->nes) ? 0 : -std::abs(rows[i]->nes);
    });
    first = end;
  }
  return least;
}

}  // namespace

Indices best_first(Rows rows) {
  std::array<std::array<Indices, 2>, 3> parts;  // [verdict][direction]
  for (std::uint32_t i = 0; i < rows.size(); ++i)
    parts[std::size_t(verdict_of(*rows[i]))][rows[i]->es < 0 ? 1 : 0].push_back(i);
  Indices order;
  order.reserve(rows.size());
  for (auto& [first, second] : parts) {
    if (order_side(rows, second) < order_side(rows, first)) first.swap(second);
    for (std::size_t turn = 0; turn < std::max(first.size(), second.size()); ++turn) {
      if (turn < first.size()) order.push_back(first[turn]);
      if (turn < second.size()) order.push_back(second[turn]);
    }
  }
  return order;
}

}  // namespace permsea
