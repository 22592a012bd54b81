// Importance sampling in which no sample can weigh more than a known bound. It suits any list and
// any score, and runs on the host.
#pragma once

#include "core/problem.hpp"
#include "nulls/gene_sets/tails/profile.hpp"

namespace permsea::nulls {

/// The chance that a random set reaches the query's score, whose sign `list` must face. The kind is
/// `failed` if the work allowed was not enough to be sure of it.
[[nodiscard]] TailEstimate sample_with_bounds(const WeightProfile& list, TailQuery query,
                                              Alternative alternative, u64 seed, double precision);

}  // namespace permsea::nulls
