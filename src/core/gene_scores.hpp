// What the scores of a ranked list are.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "permsea/options.hpp"

namespace permsea {

/// The order within a shorter tie moves no enrichment score by more than about 0.005.
[[nodiscard]] constexpr bool is_long_tie(std::size_t tied, std::size_t genes) {
  return tied > 1 && 200 * tied > genes;
}

/// Of the scores with this heading, or this description: "t", or "sign(logFC) x z(PValue)".
[[nodiscard]] Scale scale_of(std::string_view ranked_by);

/// Why `pvals` cannot rank their genes, as in "the p-values underflow"; empty if they can. NaN is
/// a missing value.
[[nodiscard]] std::string_view flaw_of_p_values(std::span<const double> pvals);

/// For each gene, the normal deviate of its two-sided p-value with the sign of its change. A p of 0
/// lands just beyond the smallest other. Requires as many changes as p-values, each from 0 to 1 or
/// NaN.
[[nodiscard]] std::vector<double> signed_z(std::span<const double> pvals,
                                           std::span<const double> changes);

/// As signed_z(), with size_of(p) in place of the deviate.
[[nodiscard]] std::vector<double> signed_sizes(std::span<const double> pvals,
                                               std::span<const double> changes,
                                               double (*size_of)(double));

}  // namespace permsea
