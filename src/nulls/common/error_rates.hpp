// Corrections for testing many sets. Broad's FDR and FWER count the observed data as one
// permutation, unless the enumeration already holds it, and are undefined where NES is.
#pragma once

#include <span>

#include "core/observed.hpp"
#include "nulls/common/null_side.hpp"

namespace permsea::nulls {

/// Fills padj by Benjamini and Hochberg's rule. `rows` are in order of ascending pval.
/// `collections` is empty, or names for each set the family that it is adjusted in.
void adjust_p_values(std::span<SetResult> rows, std::span<const std::string> collections);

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
