// A Tally to a contrast's results.
#pragma once

#include <span>
#include <vector>

#include "core/observed.hpp"
#include "core/tally.hpp"

namespace permsea::nulls {

/// The tails of a gene-set null that counting gives with more error than `precision` allows; every
/// tail, if the list is unweighted. Ascending and distinct.
[[nodiscard]] std::vector<TailQuery> tails_to_refine(const Problem& problem,
                                                     const Observed& observed, const Tally& tally,
                                                     double precision);

/// `estimates` answer tails_to_refine() in its order, or are empty for counted p-values only.
[[nodiscard]] ContrastResult summarise(const Problem& problem, Observed observed, Tally tally,
                                       std::span<const TailEstimate> estimates);

}  // namespace permsea::nulls
