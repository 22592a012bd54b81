// True tail probabilities, found without any of the code that estimates them.
#pragma once

#include <span>
#include <vector>

#include "core/problem.hpp"

namespace truth {

using namespace permsea;

struct Tail {
  i32 score = 0;
  double log_p = 0;           ///< Of a score at least as far from zero, on its side.
  double log_sign_share = 0;  ///< Of a score on its side. Known only from enumeration.
  double error = 0;           ///< Of log_p, if it was counted.
};

/// A problem of the gene-set null with one null row.
Problem problem_of(std::vector<double> weights, u32 size, Alternative alternative);

/// The textbook score of the genes at the ascending positions `hits`.
i32 score_of(std::span<const double> weights, std::span<const u32> hits, Alternative alternative);

double log_choose(double n, double k);

/// From every set. Each of `scores` must be that of some set.
std::vector<Tail> enumerated(const Problem& problem, std::span<const i32> scores);

/// From `draws` random sets. `scores` ascend; those that fewer than `least_count` sets reach are
/// left out.
std::vector<Tail> counted(const Problem& problem, std::span<const i32> scores, u64 draws,
                          u64 least_count);

/// Exact at any depth, for a list whose weight changes only once. If the problem is two-sided, the
/// score must be further than a half from zero.
Tail of_two_tiers(const Problem& problem, i32 score);

}  // namespace truth
