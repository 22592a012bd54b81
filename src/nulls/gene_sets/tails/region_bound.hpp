// An upper bound on the number of a region's sets that reach a score, and the odds that go with it.
//
// Give the region its most lenient terms: its last cut, and the level of its fewest misses. A gene
// then has the value (1 - level) * weight before the cut and -level * weight after it, and a set
// can reach the score only if its values sum to zero or more. For any theta, mu >= 0, the set's
//     merit = theta * (sum of values) + mu * (hits before the first cut - hits needed)
// is then at least zero, so the sum of e^merit over all sets that meet the quotas bounds how many
// reach the score (Chernoff). We choose theta and mu to make that sum least.
#pragma once

#include <optional>
#include <vector>

#include "core/problem.hpp"
#include "nulls/gene_sets/tails/profile.hpp"
#include "nulls/gene_sets/tails/region.hpp"

namespace permsea::nulls {

/// Neighbouring genes that are given the same odds.
struct Piece {
  u32 begin = 0;
  u32 end = 0;
  double log_odds = 0;
};

/// Why a bound may be far above the truth. Each is roughly the log of the factor.
struct Slack {
  double of_cuts = 0;    ///< From taking the last cut for all.
  double of_misses = 0;  ///< From taking the fewest misses for all.
  /// From a few heavy genes. Their mean value can meet the condition though most sets lack them.
  double of_heavy_genes = 0;
  u32 heavy_end = 0;         ///< A position within a quota that parts them from the rest,
  double hits_to_there = 0;  ///< and the hits expected before it.
};

struct RegionBound {
  double log_sets = 0;  ///< The log of the sum of e^merit.
  double theta = 0;
  double mu = 0;
  double value_before = 0;  ///< A gene's value over its weight, before the last cut
  double value_after = 0;   ///< and after it.
  /// Drawing with these odds, given the quotas, gives a set a chance in proportion to e^merit. They
  /// cover the quotas that leave a choice.
  std::vector<Piece> pieces;
  Slack slack;
};

/// The most misses that a set of `query` can have before its peak.
[[nodiscard]] i32 most_misses(u32 genes, TailQuery query);

/// Returns nothing if the region holds no set that reaches the score. `region` must have been
/// narrowed. The search starts from the theta and mu of a similar region.
[[nodiscard]] std::optional<RegionBound> bound_region(const WeightProfile& list, TailQuery query,
                                                      const Region& region, double near_theta,
                                                      double near_mu);

}  // namespace permsea::nulls
