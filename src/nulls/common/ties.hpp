// Keeps a set from owing its significance to tied genes. docs/internals/method.md states the rule.
#pragma once

#include "nulls/common/prepare.hpp"

namespace permsea::nulls {

/// For a null that does not repeat the observed order of tied genes. Sets each row's credit, and
/// lowers its observed score to that part. `exponent` is that of the weights.
void discount_ties(Observation& observation, double exponent);

}  // namespace permsea::nulls
