// Which counted p-values of the gene-set null are refined, and what replaces them.
#pragma once

#include <span>
#include <vector>

#include "nulls/null.hpp"

namespace permsea::nulls {

/// The tails that counting gives with more error than `precision` allows; every tail, if the list
/// is unweighted. Ascending and distinct.
[[nodiscard]] std::vector<TailQuery> tails_to_refine(const Prepared& contrast, const Tally& tally,
                                                     double precision);

/// Replaces counted p-values of `contrast` where an estimate is better. Its rows are still in set
/// order. `estimates` answer tails_to_refine() in its order, or are empty. Warns of the sets
/// that are left with a mere upper bound.
void apply_estimates(const Study& study, const Tally& tally,
                     std::span<const TailEstimate> estimates, Prepared& contrast, Notices& notices);

}  // namespace permsea::nulls
