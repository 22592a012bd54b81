// A contrast as it was observed: what the null is compared with.
#pragma once

#include <vector>

#include "core/problem.hpp"
#include "core/results.hpp"

namespace permsea {

struct Observed {
  /// With its ranking and, in set order, each row's set, size, es, peak, leading edge and null row.
  ContrastResult result;
  std::vector<i32> scores;  ///< Each row's score in the arithmetic of the null.
};

}  // namespace permsea
