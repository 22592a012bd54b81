#include "nulls/common/ties.hpp"

#include <algorithm>
#include <cmath>

#include "nulls/common/observed_score.hpp"

namespace permsea::nulls {
namespace {

/// The extreme of the running sum on one side, if the sum crosses each long tie in one step.
/// `stretches` gives each position its tie, or itself alone.
double extreme_between_ties(std::span<const u32> hits, std::span<const double> weights,
                            double total, std::span<const Range> stretches, bool up) {
  const auto misses = double(stretches.size() - hits.size());
  double gained = 0;
  double extreme = 0;
  for (std::size_t first = 0, end = 0; first < hits.size(); first = end) {
    const Range stretch = stretches[hits[first]];
    if (!up) extreme = larger(extreme, double(stretch.begin - first) / misses - gained / total);
    for (; end < hits.size() && hits[end] < stretch.end; ++end) gained += weights[end];
    if (up) extreme = larger(extreme, gained / total - double(stretch.end - end) / misses);
  }
  return extreme;
}

}  // namespace

void discount_ties(Observation& observation, double exponent) {
  if (observation.long_ties.empty()) return;
  auto& [result, scores] = observation.prepared.observed;
  const std::size_t genes = result.ranked_scores.size();
  std::vector<Range> stretches(genes);
  for (u64 position = 0; position < genes; ++position)
    stretches[position] = {position, position + 1};
  Range weightless;
  for (const Range& tie : observation.long_ties) {
    std::fill_n(&stretches[tie.begin], tie.size(), tie);
    if (exponent > 0 && result.ranked_scores[tie.begin] == 0) weightless = tie;
  }
  // A set may fall this far short of the list's share of weighing genes by chance.
  const double usual_share = 0.8 * double(genes - weightless.size()) / double(genes);

  std::vector<double> weights;
  for (std::size_t i = 0; i < result.rows.size(); ++i) {
    SetResult& row = result.rows[i];
    if (scores[i] == 0) continue;
    const std::span<const u32> hits = observation.hits[i];
    const double total = weigh_hits(result.ranked_scores, hits, exponent, weights);
    const double in_any_order = extreme_between_ties(hits, weights, total, stretches, row.es > 0);
    // Members that weigh nothing leave the score to the others, and fewer genes score higher by
    // chance, as the root of their number.
    const auto weighing = double(std::ranges::count_if(
        hits, [&](u32 hit) { return hit < weightless.begin || hit >= weightless.end; }));
    const double share = weighing < row.size * usual_share ? weighing / row.size / usual_share : 1;
    const double credit = in_any_order / fabs(row.es) * sqrt(share);
    if (credit > 1 - 1e-9) continue;  // Rounding alone.
    row.credit = credit;
    const auto size = i32(larger(fabs(scores[i] * credit), 1));
    scores[i] = scores[i] > 0 ? size : -size;
  }
}

}  // namespace permsea::nulls
