// Scores for genes from a table that has p-values and fold changes, but no signed statistic.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace permsea {

/// Why `pvals` cannot rank their genes, as in "the p-values underflow"; empty if they can. NaN is
/// a missing value.
[[nodiscard]] std::string_view flaw_of_p_values(std::span<const double> pvals);

/// For each gene, the normal deviate of its two-sided p-value with the sign of its change. A p of 0
/// lands just beyond the smallest other. Requires as many changes as p-values, each from 0 to 1 or
/// NaN.
[[nodiscard]] std::vector<double> signed_z(std::span<const double> pvals,
                                           std::span<const double> changes);

}  // namespace permsea
