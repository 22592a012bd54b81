// Scores fixed sets on a ranking for each permutation. A set's positions are sorted with a
// permutation in each SIMD lane. They are then walked with a set in each lane, one permutation at a
// time, so that its weights are looked up in the L1 cache and need no sorting. If all permutations
// share their weights, they keep their lanes for the walk.

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "engine/cost.hpp"
#include "engine/cpu/scorer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/fixed_set_scorer.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "engine/cpu/lane_sort-inl.hpp"
#include "engine/cpu/rankings-inl.hpp"
#include "engine/cpu/set_walks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {
namespace {

constexpr u32 width = CpuKeys::batch;  ///< Permutations that are sorted side by side.

/// Sets of about one size, which are walked side by side.
struct Group {
  u32 rows[group_sets];
  PerLane<i32, group_sets> sizes;  ///< Ascending.

  /// In hits, as SetWalks takes them.
  [[nodiscard]] std::size_t length() const { return round_up(u32(sizes.lane[group_sets - 1]), 2); }
};

/// `Position` is u16 if that can number the genes, and otherwise i32.
template <class Position>
class FixedSetScorer final : public CpuScorer {
 public:
  FixedSetScorer(const Problem& problem, const FixedSets& sets, std::unique_ptr<CpuKeys> key_stage)
      : rankings_(problem.genes, sets, std::move(key_stage)),
        // Counting is cheaper in long batches, but a stop must not wait long for one.
        batch_(width * (core_seconds_per_permutation(problem) < 1.2e-3 ? 4 : 1)),
        shares_weights_(sets.has_fixed_weights()),
        longest_(round_up<std::size_t>(std::ranges::max(problem.sizes), sort_block)),
        sorted_(group_sets * longest_),
        // Enough look-ups to repay fetching the weights, and off the powers of two.
        hit_stride_(std::max(longest_, std::min<std::size_t>(problem.genes / 64 * 8, 8192)) + 4),
        hits_(shares_weights_ ? 0 : width * hit_stride_),
        walks_(problem.genes, longest_) {
    lay_out_members(sets, problem.sizes);
  }

  [[nodiscard]] u32 batch() const override { return batch_; }

  void score(const Problem& problem, Range range, i32* scores, std::size_t stride) override {
    for (u64 begin = range.begin; begin < range.end; begin += width) {
      const u32 count = std::min<u64>(width, range.end - begin);
      rankings_.rank(problem, {begin, begin + count});
      i32* const own = scores + (begin - range.begin);
      shares_weights_ ? score_by_set(count, u32(problem.alternative), own, stride)
                      : score_by_permutation(count, u32(problem.alternative), own, stride);
    }
  }

 private:
  /// Sets of one size take the same branches, so they go together. The smallest is repeated to fill
  /// its group. Each is padded to whole blocks with the position past the last.
  void lay_out_members(const FixedSets& sets, const std::vector<u32>& sizes) {
    std::vector<std::size_t> starts(sizes.size());
    std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), std::size_t{0});
    std::vector<u32> rows(sizes.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::stable_sort(rows, {}, [&](u32 row) { return sizes[row]; });
    rows.insert(rows.begin(), round_up(rows.size(), group_sets) - rows.size(), u32{rows.front()});
    groups_.resize(rows.size() / group_sets);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const u32 row = groups_[i / group_sets].rows[i % group_sets] = rows[i];
      groups_[i / group_sets].sizes.lane[i % group_sets] = sizes[row];
      const auto first = sets.members.begin() + starts[row];
      std::transform(first, first + sizes[row], std::back_inserter(members_),
                     [&](u32 member) { return rankings_.row_of(member); });
      members_.resize(round_up(members_.size(), sort_block), rankings_.padding());
    }
  }

  /// Sorts the set that `members` points to, and moves that on. Returns its size with its padding.
  HWY_NOINLINE std::size_t sort_set(std::size_t size, const Position*& members,
                                    PerLane<Position, width>* sorted) const {
    const std::size_t padded = round_up(size, sort_block);
    const PerLane<Position, width>* const positions = rankings_.positions();
    const Position* const own = std::exchange(members, members + padded);
    sort_lanes(
        [=](std::size_t i) -> auto& { return positions[own[i]]; }, padded, sorted);
    return padded;
  }

  HWY_NOINLINE void score_by_set(u32 count, u32 alternative, i32* scores, std::size_t stride) {
    const Position* members = members_.data();
    for (const Group& group : groups_) {
      for (std::size_t set = 0; set < group_sets; ++set) {
        const u32 size = group.sizes.lane[set];
        sort_set(size, members, sorted_.data());
        const std::span<const PerLane<Position, width>> hits(sorted_.data(), round_up(size, 2));
        PerLane<i32, group_sets> sizes;
        std::fill_n(sizes.lane, group_sets, size);
        i32* const row = scores + group.rows[set] * stride;
        for (std::size_t first = 0; first < count; first += group_sets) {
          const auto own = walks_.score(hits, first, sizes, rankings_.weights(0), alternative);
          for (std::size_t i = 0; i < group_sets && first + i < count; ++i)
            row[first + i] = own.lane[i];
        }
      }
    }
  }

  void score_by_permutation(u32 count, u32 alternative, i32* scores, std::size_t stride) {
    const Position* members = members_.data();
    for (std::span<const Group> left = groups_; !left.empty();) {
      const std::size_t sorted = sort_groups(left, members);
      for (u32 p = 0; p < count; ++p) {
        walk_groups(left.first(sorted), &hits_[p * hit_stride_], rankings_.weights(p), alternative,
                    scores + p, stride);
      }
      left = left.subspan(sorted);
    }
  }

  /// Fills hits_ with as many of `groups` as fit, returns their number, and moves `members` on.
  HWY_NOINLINE std::size_t sort_groups(std::span<const Group> groups, const Position*& members) {
    const PerLane<Position, width> padding = rankings_.positions()[rankings_.padding()];
    const std::size_t stride = hit_stride_;
    std::size_t taken = 0;
    for (std::size_t used = 0; taken < groups.size(); ++taken) {
      const Group& group = groups[taken];
      if (used + group.length() > hit_stride_) break;
      const std::size_t length = round_up(group.length(), sort_block);
      for (std::size_t set = 0; set < group_sets; ++set) {
        PerLane<Position, width>* sorted = &sorted_[set * length];
        std::fill(sorted + sort_set(group.sizes.lane[set], members, sorted), sorted + length,
                  padding);
      }
      static_assert(group_sets == 8 && width == 16);
      const PerLane<Position, width>* from = sorted_.data();
      PerLane<Position, group_sets>* to = &hits_[used];
      for (std::size_t i = 0, end = group.length(); i < end; ++i)
        transpose_two_squares(from[i].lane, length * width, to[i].lane, stride * group_sets);
      used += group.length();
    }
    return taken;
  }

  HWY_NOINLINE void walk_groups(std::span<const Group> groups,
                                const PerLane<Position, group_sets>* hits, const u32* weights,
                                u32 alternative, i32* scores, std::size_t stride) {
    for (const Group& group : groups) {
      const auto own =
          walks_.score(std::span(hits, group.length()), 0, group.sizes, weights, alternative);
      for (std::size_t set = 0; set < group_sets; ++set)
        scores[group.rows[set] * stride] = own.lane[set];
      hits += group.length();
    }
  }

  Rankings<Position> rankings_;
  std::vector<Group> groups_;
  std::vector<Position> members_;  ///< The rows of their sets' genes, one set after another.
  u32 batch_;
  bool shares_weights_;
  std::size_t longest_;
  std::vector<PerLane<Position, width>> sorted_;  ///< [set][hit] of one group.
  std::size_t hit_stride_;
  std::vector<PerLane<Position, group_sets>> hits_;  ///< [permutation][group][hit]
  SetWalks walks_;
};

}  // namespace

// Highway's dispatch copies its arguments, so `keys` comes by reference.
CpuScorer* new_fixed_set_scorer(const Problem& problem, const FixedSets& sets,
                                std::unique_ptr<CpuKeys>& keys) {
  if (problem.genes < (sets.has_mirrored(problem.genes) ? 1U << 15 : 1U << 16))
    return new FixedSetScorer<u16>(problem, sets, std::move(keys));
  return new FixedSetScorer<i32>(problem, sets, std::move(keys));
}

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace permsea::engine {

HWY_EXPORT(new_fixed_set_scorer);

std::unique_ptr<CpuScorer> make_fixed_set_scorer(const Problem& problem, const FixedSets& sets,
                                                 std::unique_ptr<CpuKeys> keys) {
  return std::unique_ptr<CpuScorer>(
      HWY_DYNAMIC_DISPATCH(new_fixed_set_scorer)(problem, sets, keys));
}

}  // namespace permsea::engine
#endif
