// Corrections for testing many sets. Broad's FDR and FWER count the observed data as one
// permutation, unless the enumeration already holds it, and are undefined where NES is.
#pragma once

#include <span>

#include "core/observed.hpp"
#include "nulls/common/null_side.hpp"

namespace permsea::nulls {

/// The indices of `rows`, ascending, for each family. `collections` is empty for one family, or
/// names each set's.
[[nodiscard]] std::vector<std::vector<u32>> families_of(std::span<const SetResult> rows,
                                                        std::span<const std::string> collections);

/// Each of `pvals`, adjusted. Rounding can leave the largest just below what it was.
[[nodiscard]] std::vector<double> benjamini_hochberg(std::span<const double> pvals);

/// Fills `adjusted` from `p` by that rule, within each of families_of().
void adjust_p_values(std::span<SetResult> rows, std::span<const std::string> collections,
                     double SetResult::*p = &SetResult::pval,
                     double SetResult::*adjusted = &SetResult::padj);

/// Fills fdr and fwer from the histograms of the gene-set null, as if each set were drawn anew.
/// Only the first `wanted` rows get them, and the others NaN.
void pooled_error_rates(const Problem& problem, std::span<const u64> histograms, u64 permutations,
                        std::span<const NullRow> nulls, std::span<SetResult> rows,
                        std::size_t wanted);

/// The factors from a score to its NES, for JointCuts::scales, from the tally of a pilot.
[[nodiscard]] std::vector<double> pilot_scales(const Problem& problem, const Tally& pilot);

[[nodiscard]] JointCuts joint_cuts(std::vector<double> scales, const Observed& observed);

/// Fills fdr and fwer from what was counted across the sets of each labeling.
void joint_error_rates(const Problem& problem, const Tally& tally, Observed& observed);

}  // namespace permsea::nulls
