// P-values that allow for correlation between genes, from a ranked list alone. This is a
// calibration on real studies and no exact test: docs/internals/method.md has its form and its
// error rates.
#pragma once

#include "nulls/null.hpp"

namespace permsea::nulls {

/// Fills each row's pval_robust and padj_robust. Requires its p-value, and the result's scale.
void allow_for_correlation(const GeneSets& sets, Prepared& contrast);

}  // namespace permsea::nulls
