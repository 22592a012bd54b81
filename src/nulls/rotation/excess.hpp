// Parts each gene's t into what noise could have made, which is rotated, and the excess, which is
// dealt out at random. Rotating a strong effect would leak it into the null.
#pragma once

#include <vector>

#include "nulls/rotation/fit.hpp"

namespace permsea::nulls {

/// Shrinks each gene's effect in `fit.coordinates` to its noise, and returns the genes' excess, on
/// the scale of t. docs/internals/method.md defines both.
[[nodiscard]] std::vector<double> split_off_excess(ModelFit& fit);

}  // namespace permsea::nulls
