// Plain loops, compiled for each instruction set. What can be vectorised has a loop of its own,
// apart from the scattered increments.

#include "engine/cpu/count.hpp"

#include <algorithm>
#include <climits>
#include <utility>

#include "core/require.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/count.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {
namespace {

/// Up to this many cuts are quicker to compare with every value than to search.
constexpr std::size_t most_cuts_compared = 16 + 8 * HWY_LANES(i32);

/// cuts_at_most() for many values, each among the `window` cuts from where `reached` stands.
/// Searching for all in step keeps the processor from waiting.
void search_all(const i32* cuts, u32 window, const i32* values, std::vector<u32>& reached) {
  u32* found = reached.data();
  const std::size_t count = reached.size();
  for (u32 left = window; left > 1; left -= left / 2) {
    const u32 half = left / 2;
    for (std::size_t i = 0; i < count; ++i)
      found[i] += half * u32(cuts[found[i] + half] <= values[i]);
  }
  for (std::size_t i = 0; i < count; ++i) found[i] += cuts[found[i]] <= values[i] ? 1 : 0;
}

/// Adds each value to between[cuts_at_most(value)].
void count_between(std::span<const i32> cuts, const i32* values, std::vector<u32>& reached,
                   u32* between) {
  const u32 count = reached.size();
  if (cuts.size() > most_cuts_compared) {
    std::ranges::fill(reached, 0);
    search_all(cuts.data(), cuts.size(), values, reached);
    for (const u32 cuts_reached : reached) ++between[cuts_reached];
    return;
  }
  u32 below_last = 0;
  for (const i32 cut : cuts) {
    u32 below = 0;
    for (u32 i = 0; i < count; ++i) below += values[i] < cut ? 1 : 0;
    *between++ += below - std::exchange(below_last, below);
  }
  *between += count - below_last;
}

void count_rows(const Problem& problem, const i32* scores, std::size_t stride, u32 count,
                PartialTally& tally) {
  const u32 bins = problem.bins;
  std::vector<u32> reached(count);
  std::vector<u32> score_bins(count);
  for (u32 row = 0; row < problem.rows(); ++row, scores += stride) {
    u32* histogram = &tally.histogram[std::size_t{row} * bins];
    for (u32 i = 0; i < count; ++i) score_bins[i] = bin_of_score(scores[i], bins);
      // The histograms outgrow the cache, so other work is done while these counters arrive.
#pragma GCC unroll 4
    for (const u32 bin : score_bins) PREFETCH(histogram + bin);

    u64 sums[SUMS_PER_ROW] = {};
    for (u32 i = 0; i < count; ++i) add_to_sums(scores[i], sums);
    for (u32 s = 0; s < SUMS_PER_ROW; ++s) tally.sums[row * SUMS_PER_ROW + s] += sums[s];
    count_between(problem.cuts_of(row), scores, reached,
                  &tally.between[problem.between_offset(row)]);
#pragma GCC unroll 4
    for (const u32 bin : score_bins) ++histogram[bin];
  }
}

void count_jointly(const Problem& problem, const i32* scores, std::size_t stride, u32 count,
                   PartialTally& tally) {
  const JointCuts& joint = problem.joint;
  const u32 rows = problem.rows();
  // Transposed a cache line at a time, since a permutation's scores lie far apart.
  constexpr u32 together = 16;
  std::vector<i32> transposed(std::size_t{together} * rows);
  std::vector<u32> reached(rows);
  for (u32 i = 0; i < count; ++i) {
    for (u32 row = 0; i % together == 0 && row < rows; ++row) {
      for (std::size_t j = 0, end = std::min(together, count - i); j < end; ++j) {
        transposed[j * rows + row] =
            scaled_score(scores[row * stride + i + j], &joint.scales[2 * row]);
      }
    }
    const i32* scaled = &transposed[i % together * rows];
    i32 highest = INT_MIN;
    i32 lowest = INT_MAX;
    u32 not_below = 0;
    u32 not_above = 0;
    for (u32 row = 0; row < rows; ++row) {
      highest = std::max(highest, scaled[row]);
      lowest = std::min(lowest, scaled[row]);
      not_below += scaled[row] >= 0 ? 1 : 0;
      not_above += scaled[row] <= 0 ? 1 : 0;
    }
    ++tally.highest[cuts_at_most(joint.cuts.data(), joint.cuts.size(), highest)];
    ++tally.lowest[cuts_at_most(joint.cuts.data(), joint.cuts.size(), lowest)];
    const u64 share[2] = {WHOLE_SHARE / std::max(not_below, 1U),
                          WHOLE_SHARE / std::max(not_above, 1U)};
    for (u32 row = 0; row < rows; ++row)
      reached[row] =
          std::min<u32>(joint.guide[guide_entry(scaled[row])], joint.cuts.size() - joint.window);
    search_all(joint.cuts.data(), joint.window, scaled, reached);
    for (u32 row = 0; row < rows; ++row)
      tally.shares[reached[row]] += share[u32(scaled[row]) >> 31];
  }
}

}  // namespace

void add_scores(const Problem& problem, const i32* scores, std::size_t stride, u32 count,
                PartialTally& tally) {
  count_rows(problem, scores, stride, count, tally);
  if (!problem.joint.empty()) count_jointly(problem, scores, stride, count, tally);
}

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace permsea::engine {

HWY_EXPORT(add_scores);

void count_scores(const Problem& problem, const i32* scores, std::size_t stride, u32 count,
                  PartialTally& tally) {
  PERMSEA_REQUIRE(tally.histogram.size() == std::size_t{problem.rows()} * problem.bins);
  PERMSEA_REQUIRE(tally.permutations + count <= most_in_partial_tally);
  tally.permutations += count;
  HWY_DYNAMIC_DISPATCH(add_scores)(problem, scores, stride, count, tally);
}

}  // namespace permsea::engine
#endif
