#include "nulls/common/observed_score.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace permsea::nulls {
namespace {

/// Turns scores into weights, given the `largest` of their sizes.
void weigh(std::span<double> scores, double largest, double exponent) {
  largest = larger(largest, 1e-300);
  // A power of two rounds nothing, so scores in simple ratios keep them, and their ties.
  const double scale = two_to(-std::min(exponent_of(largest), 1022));
  if (exponent == 0) {
    std::ranges::fill(scores, 1.0);
  } else if (exponent == 1 || exponent == 2) {
    for (double& score : scores) {
      const double part = fabs(score) * scale * 0.25;
      score = exponent == 1 ? part : part * part;
    }
  } else {
    for (double& score : scores) score = portable_pow(fabs(score) / largest, exponent);
  }
}

}  // namespace

double weigh_hits(std::span<const double> ranked_scores, std::span<const u32> hits, double exponent,
                  std::vector<double>& weights) {
  weights.resize(hits.size());
  double largest = 0;
  for (u32 j = 0; j < hits.size(); ++j) {
    weights[j] = ranked_scores[hits[j]];
    largest = larger(largest, fabs(weights[j]));
  }
  weigh(weights, largest, exponent);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (!(total < 1e-200)) return total;
  std::ranges::fill(weights, 1.0);
  return double(hits.size());
}

std::vector<double> weights_of(std::span<const double> scores, double exponent) {
  std::vector<double> weights(scores.begin(), scores.end());
  double largest = 0;
  for (const double score : scores) largest = larger(largest, fabs(score));
  weigh(weights, largest, exponent);
  return weights;
}

void observe_set(const ContrastResult& ranked, std::span<const u32> hits, double exponent,
                 Alternative alternative, SetResult& row, std::vector<double>& weights) {
  const u32 genes = ranked.ranked_genes.size();
  row.size = hits.size();
  const double total = weigh_hits(ranked.ranked_scores, hits, exponent, weights);

  // The running sum times total * misses, which is exact without weights.
  const double misses = genes - row.size;
  double gained = 0;
  double highest = 0;
  double lowest = 0;
  u32 peak = 0;
  u32 trough = 0;
  for (u32 j = 0; j < row.size; ++j) {
    const double lost = (hits[j] - j) * total;
    if (gained * misses - lost < lowest)
      std::tie(lowest, trough) = std::pair(gained * misses - lost, j);
    gained += weights[j];
    if (gained * misses - lost > highest)
      std::tie(highest, peak) = std::pair(gained * misses - lost, j);
  }

  const i32 side = score_of_extremes(highest, lowest, total, misses, u32(alternative));
  if (side == 0) return;
  row.es = (side > 0 ? highest : lowest) / (total * misses);
  row.rank_at_max = side > 0 ? hits[peak] : genes - (hits[trough] - 1);
  const u32 leading = side > 0 ? peak + 1 : row.size - trough;
  row.leading_edge.resize(leading);
  for (u32 j = 0; j < leading; ++j)
    row.leading_edge[j] = ranked.ranked_genes[hits[side > 0 ? j : row.size - 1 - j]];
}

std::vector<double> running_sum(std::span<const double> scores, std::span<const u32> hits,
                                double exponent) {
  std::vector<double> weights;
  const double total = weigh_hits(scores, hits, exponent, weights);
  const double misses = scores.size() - hits.size();
  std::vector<double> sums(scores.size());
  double gained = 0;
  for (u32 position = 0, passed = 0; position < sums.size(); ++position) {
    if (passed < hits.size() && hits[passed] == position) gained += weights[passed++];
    sums[position] = (gained * misses - (position + 1 - passed) * total) / (total * misses);
  }
  return sums;
}

}  // namespace permsea::nulls
