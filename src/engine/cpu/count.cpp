#include "engine/cpu/count.hpp"

#include <algorithm>
#include <climits>

#include "core/require.hpp"

namespace permsea::engine {
namespace {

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

void search_row(std::span<const i32> cuts, const i32* values, std::vector<u32>& reached) {
  u32* found = reached.data();
  const std::size_t count = reached.size();
  std::fill_n(found, count, 0);
  // A few cuts are quicker to compare with every value than to search.
  if (cuts.size() > 16) return search_all(cuts.data(), cuts.size(), values, reached);
  for (const i32 cut : cuts) {
    for (std::size_t i = 0; i < count; ++i) found[i] += cut <= values[i] ? 1 : 0;
  }
}

void count_rows(const Problem& problem, const i32* scores, std::size_t stride, u32 count,
                PartialTally& tally) {
  const u32 bins = problem.bins;
  std::vector<u32> reached(count);
  for (u32 row = 0; row < problem.rows(); ++row, scores += stride) {
    u32* histogram = &tally.histogram[std::size_t{row} * bins];
    u32* between = &tally.between[problem.between_offset(row)];
    search_row(problem.cuts_of(row), scores, reached);
    for (u32 i = 0; i < count && row + 1 < problem.rows(); ++i) {
      PREFETCH(histogram + bins + bin_of_score(scores[stride + i], bins));
    }
    u64 sums[SUMS_PER_ROW] = {};
    for (u32 i = 0; i < count; ++i) {
      add_to_sums(scores[i], sums);
      ++histogram[bin_of_score(scores[i], bins)];
      ++between[reached[i]];
    }
    for (u32 s = 0; s < SUMS_PER_ROW; ++s) tally.sums[row * SUMS_PER_ROW + s] += sums[s];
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
      for (u32 j = 0; j < std::min(together, count - i); ++j) {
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
    for (u32 row = 0; row < rows; ++row) reached[row] = joint.guide[guide_entry(scaled[row])];
    search_all(joint.cuts.data(), joint.window, scaled, reached);
    for (u32 row = 0; row < rows; ++row)
      tally.shares[reached[row]] += share[u32(scaled[row]) >> 31];
  }
}

}  // namespace

void count_scores(const Problem& problem, const i32* scores, std::size_t stride, u32 count,
                  PartialTally& tally) {
  PERMSEA_REQUIRE(tally.histogram.size() == std::size_t{problem.rows()} * problem.bins);
  PERMSEA_REQUIRE(tally.permutations + count <= most_in_partial_tally);
  tally.permutations += count;
  count_rows(problem, scores, stride, count, tally);
  if (!problem.joint.empty()) count_jointly(problem, scores, stride, count, tally);
}

}  // namespace permsea::engine
