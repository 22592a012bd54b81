// Plain loops, compiled for each instruction set. What can be vectorised has a loop of its own,
// apart from the scattered increments.

#include "engine/cpu/count.hpp"

#include <algorithm>
#include <array>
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

namespace hn = hwy::HWY_NAMESPACE;

/// Up to this many cuts are quicker to compare with every value than to search.
constexpr std::size_t most_cuts_compared = 16 + 8 * HWY_LANES(i32);

/// cuts_at_most() for many values. Searching for all in step keeps the processor from waiting.
void search_all(std::span<const i32> cuts, const i32* values, std::vector<u32>& reached) {
  std::ranges::fill(reached, 0);
  u32* found = reached.data();
  const std::size_t count = reached.size();
  for (u32 left = cuts.size(); left > 1; left -= left / 2) {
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
    search_all(cuts, values, reached);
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

/// The permutations that count_jointly() takes side by side: a cache line of each row.
constexpr u32 joint_width = 16;

/// cuts_at_most(), from where the guide points. A vector of `padded` cuts follows the last.
HWY_INLINE u32 cuts_reached(const i32* padded, const u32* guide, i32 value) {
  const hn::CappedTag<i32, 8> tag;
  for (u32 reached = guide[guide_entry(value)];; reached += hn::Lanes(tag)) {
    const u32 greater = hn::CountTrue(tag, hn::LoadU(tag, padded + reached) > hn::Set(tag, value));
    if (HWY_LIKELY(greater > 0)) return reached + hn::Lanes(tag) - greater;
  }
}

void count_jointly(const Problem& problem, const i32* scores, std::size_t stride, u32 count,
                   PartialTally& tally) {
  const JointCuts& joint = problem.joint;
  const u32* const guide = joint.guide.data();
  u64* const shares = tally.shares.data();
  std::vector<i32> cuts = joint.cuts;
  cuts.resize(cuts.size() + 8, INT_MAX);
  std::vector<std::array<i32, joint_width>> scaled(problem.rows());
  for (u32 first = 0; first < count; first += joint_width) {
    const u32 width = std::min(joint_width, count - first);
    std::array<i32, joint_width> highest, lowest, own = {};
    highest.fill(INT_MIN);
    lowest.fill(INT_MAX);
    std::array<u32, joint_width> not_below = {}, not_above = {};
    for (std::size_t row = 0; row < scaled.size(); ++row) {
      const i32* const given = scores + row * stride + first;
      width == joint_width ? std::copy_n(given, joint_width, own.begin())
                           : std::copy_n(given, width, own.begin());
      const double scales[2] = {joint.scales[2 * row], joint.scales[2 * row + 1]};
#pragma GCC unroll 1
      for (u32 i = 0; i < joint_width; ++i) {
        const i32 value = scaled[row][i] = scaled_score(own[i], scales);
        highest[i] = std::max(highest[i], value);
        lowest[i] = std::min(lowest[i], value);
        not_below[i] += value >= 0 ? 1 : 0;
        not_above[i] += value <= 0 ? 1 : 0;
      }
    }
    u64 share[joint_width][2];
    for (u32 i = 0; i < width; ++i) {
      ++tally.highest[cuts_reached(cuts.data(), guide, highest[i])];
      ++tally.lowest[cuts_reached(cuts.data(), guide, lowest[i])];
      share[i][0] = WHOLE_SHARE / std::max(not_below[i], 1U);
      share[i][1] = WHOLE_SHARE / std::max(not_above[i], 1U);
    }
    for (const auto& values : scaled) {
      u32 reached[joint_width];
      for (u32 i = 0; i < width; ++i) reached[i] = cuts_reached(cuts.data(), guide, values[i]);
      for (u32 i = 0; i < width; ++i) shares[reached[i]] += share[i][u32(values[i]) >> 31];
    }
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
