// The null of a linear model: each gene's effect is rotated among its residuals, all genes alike,
// which keeps the correlation between genes at any number of samples.
#pragma once

#include "nulls/null.hpp"

namespace permsea::nulls {

[[nodiscard]] const Null& rotation_null();

}  // namespace permsea::nulls
