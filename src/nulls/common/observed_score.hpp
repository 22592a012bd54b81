// The enrichment score as it is reported: in double precision, with its peak and leading edge.
#pragma once

#include <span>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/results.hpp"

namespace permsea::nulls {

/// |score|^exponent, scaled so that the largest is at most 1.
[[nodiscard]] std::vector<double> weights_of(std::span<const double> scores, double exponent);

/// Fills the weight of each hit, and returns their total. If all are zero, they count alike.
double weigh_hits(std::span<const double> ranked_scores, std::span<const u32> hits, double exponent,
                  std::vector<double>& weights);

/// Fills the size, es, rank_at_max and leading_edge of `row`, for the set at the ascending
/// positions `hits` of the ranking in `ranked`. `weights` is left with those of the hits, and lets
/// calls share its memory.
void observe_set(const ContrastResult& ranked, std::span<const u32> hits, double exponent,
                 Alternative alternative, SetResult& row, std::vector<double>& weights);

/// The running sum after each position of a list with these `scores`, top first. The es of
/// observe_set() is one of its extremes, bit for bit.
[[nodiscard]] std::vector<double> running_sum(std::span<const double> scores,
                                              std::span<const u32> hits, double exponent);

}  // namespace permsea::nulls
