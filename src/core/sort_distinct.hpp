// A vector as an ordered set.
#pragma once

#include <algorithm>
#include <vector>

namespace permsea {

/// Leaves `values` ascending, with each of them once.
template <class Value>
void sort_distinct(std::vector<Value>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace permsea
