// The vectors that a study is made of, and what is often asked of them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "core/collect.hpp"

namespace permsea::study {

using Names = std::vector<std::string>;
using Numbers = std::vector<std::uint32_t>;
using Vector = std::vector<double>;

/// 0, 1, ..., count - 1.
[[nodiscard]] inline Numbers indices(std::size_t count) {
  Numbers all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// indices(count) by ascending key(index), and in their own order where keys are equal.
template <class Key>
[[nodiscard]] Numbers order_by(std::size_t count, Key key) {
  Numbers order = indices(count);
  std::ranges::stable_sort(order, {}, key);
  return order;
}

/// An object, so that the algorithms that are given it can inline it.
inline constexpr auto is_present = [](double value) { return !std::isnan(value); };

[[nodiscard]] inline double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / double(values.size());
}

}  // namespace permsea::study
