#include "nulls/gene_sets/tails/enumeration.hpp"

#include <algorithm>
#include <numeric>

namespace permsea::nulls {
namespace {

/// Scoring a set costs a step for each hit, and about as much as ten more.
constexpr double most_steps = 2e7;
constexpr u32 steps_for_a_set = 10;

/// Moves to the next set in dictionary order. Returns false after the last.
bool next_set(std::vector<u32>& hits, u32 genes) {
  const std::size_t size = hits.size();
  std::size_t movable = size;
  while (movable > 0 && hits[movable - 1] == genes - (size - movable) - 1) --movable;
  if (movable == 0) return false;
  std::iota(hits.begin() + movable - 1, hits.end(), hits[movable - 1] + 1);
  return true;
}

}  // namespace

bool can_enumerate(u32 genes, u32 size) {
  double steps = size + steps_for_a_set;
  for (u32 i = 0; i < std::min(size, genes - size) && steps <= most_steps; ++i)
    steps *= (genes - i) / (i + 1.0);
  return steps <= most_steps;
}

std::vector<TailEstimate> enumerate_tails(std::span<const double> weights, u32 size,
                                          Alternative alternative, std::span<const i32> scores) {
  const std::vector<i32> cuts = cuts_at(scores);
  const auto place_of = [&](i32 score) {
    return std::upper_bound(cuts.begin(), cuts.end(), score) - cuts.begin();
  };
  std::vector<u64> up_to(cuts.size() + 1);  // sets by the place of their score, and then summed
  std::vector<u32> hits(size);
  std::iota(hits.begin(), hits.end(), 0);
  do {
    ++up_to[place_of(
        score_of_hits(weights.data(), weights.size(), hits.data(), 1, size, u32(alternative)))];
  } while (next_set(hits, weights.size()));
  std::partial_sum(up_to.begin(), up_to.end(), up_to.begin());

  std::vector<TailEstimate> estimates;
  for (const i32 score : scores) {
    const auto as_far_as = [&](i32 bound) {
      const u64 sets =
          score > 0 ? up_to.back() - up_to[place_of(bound) - 1] : up_to[place_of(bound)];
      return double(std::max<u64>(sets, 1));  // the observed set is one, however it was rounded
    };
    estimates.push_back(
        {{size, score}, TailEstimate::Kind::exact, portable_log(as_far_as(score) / as_far_as(0))});
  }
  return estimates;
}

}  // namespace permsea::nulls
