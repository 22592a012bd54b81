// The quantile that is one of the values, with no interpolation.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace permsea {

/// Reorders `values`, of which there must be some.
template <typename Number>
[[nodiscard]] Number nearest_quantile(std::vector<Number>& values, double share) {
  const auto place = values.begin() + std::lround(share * double(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace permsea
