// Finds the parts of the list where the running sums of nested sets can have their extremes, so
// that the rest need not be walked. Included once for each of Highway's targets.
//
// The list is cut into stretches of D positions, and each running sum is found at their ends. In
// the units of kernels/shared/score.h, where a miss subtracts W:
//
// - A peak comes just after a hit, so at most D - 1 misses lie between it and the end of its
//   stretch. It is at most (D - 1) W above that end. A trough is as near to its stretch's start.
// - The extreme that gives the score is at least as far from zero as the farthest end.
//
// A stretch is left out if, for every set of a tier, the first bound falls short of the second by W
// or more. That may understate the lesser side of a two-sided score, but only if it is less by W.
// This is 2^30 / (n - k) units of the score, at least 4, so rounding cannot have tied the sides.
// The weights must be exact. Every quantity is then an integer of at most n times the largest W,
// and none is rounded.

#if defined(PERMSEA_EXTREME_WINDOWS) == defined(HWY_TARGET_TOGGLE)
#ifdef PERMSEA_EXTREME_WINDOWS
#undef PERMSEA_EXTREME_WINDOWS
#else
#define PERMSEA_EXTREME_WINDOWS
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "engine/cpu/nested_sets-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {

/// Of zero. A window is for both only if it is the whole list.
enum class Sides { above, below, both };

struct alignas(lanes * sizeof(double)) ByRow {
  double row[tier_rows];
};

/// A part of the list that a tier must walk.
struct Window {
  ByRow start;  ///< The running sums at `begin`.
  const Tier* tier;
  u32 begin, end;  ///< Positions, as NestedSets::pick() takes them.
  Sides sides;
};

class ExtremeWindows {
 public:
  ExtremeWindows(const NestedSets& sets, bool exact) : sets_(sets), savings_(sets.tiers.size()) {
    for (const Tier& tier : sets.tiers) shifts_.push_back(exact ? shift_for(tier) : 0);
  }

  /// For the sample last drawn. Valid until the next call.
  HWY_NOINLINE std::span<const Window> find(Alternative alternative) {
    windows_.clear();
    shift_ = 0;
    for (std::size_t i = 0; i < shifts_.size(); ++i) {
      const Tier& tier = sets_.tiers[i];
      if (is_searched(i)) {
        if (shifts_[i] != shift_) cut_anew(shifts_[i], tier.common);
        search(tier, alternative);
      } else {
        windows_.push_back({{}, &tier, 0, sets_.genes, Sides::both});
      }
    }
    if (trials_left_ > 0) judge_trial();
    return windows_;
  }

 private:
  static constexpr u32 most_stretches = 63;  ///< A word has a bit for each, and one to spare.

  /// The first samples, in which every tier is searched that can be.
  static constexpr u32 trials = 32;

  struct Stretch {
    ByRow start;   ///< The running sums.
    ByRow lacked;  ///< Minus the gain of the hits that a set lacks. Zero between tiers.
    Steps steps;   ///< Of the tier's largest set.
  };

  /// log2 of the length of the tier's stretches, or 0 if it is to be walked whole.
  [[nodiscard]] u32 shift_for(const Tier& tier) const {
    if (tier.largest < 32 || sets_.genes < 256 || sets_.genes > 1U << 28) return 0;
    // A stretch costs about as much as a hit, and shorter ones leave fewer hits to walk.
    const double wanted = smaller(2.5 * std::sqrt(tier.largest), most_stretches);
    u32 shift = 6;
    while (double(ceil_div(sets_.genes, 1U << shift)) > wanted) ++shift;
    return shift;
  }

  /// Searching pays where weights make the sums drift far from zero, and more so for larger sets.
  /// After the trials it is kept for the largest tiers that together save most, if any do.
  HWY_NOINLINE void judge_trial() {
    // Rough cycles. No result depends on them.
    constexpr double whole_hit = 7, window_hit = 4.5, picked_hit = 0.4, new_hit = 5, stretch = 9;
    constexpr double any_window = 80;
    const std::size_t tiers = savings_.size();
    for (const Window& window : windows_) {
      if (window.sides == Sides::both) continue;
      const double share = double(window.end - window.begin) / sets_.genes;
      savings_[window.tier - sets_.tiers.data()] -=
          any_window +
          share * (window_hit * window.tier->largest + picked_hit * double(sets_.hits.size()));
    }
    for (std::size_t i = 0; i < tiers; ++i) {
      const Tier& tier = sets_.tiers[i];
      if (!is_searched(i)) continue;
      savings_[i] += any_window + whole_hit * tier.largest -
                     new_hit * (tier.largest - tier.common) -
                     stretch * double(ceil_div(sets_.genes, 1U << shifts_[i]));
    }
    if (--trials_left_ > 0) return;
    std::size_t first = tiers;
    double saved = 0;
    double most = 0;
    for (std::size_t i = tiers; i > 0; --i) {
      saved += savings_[i - 1];
      const double net = saved - trials * new_hit / 2 * sets_.tiers[i - 1].common;
      if (net > most) first = i - 1;
      most = larger(most, net);
    }
    std::fill_n(shifts_.begin(), first, 0);
  }

  /// A set that weighs nothing takes other steps. Its tier, like all before it, is walked whole.
  [[nodiscard]] bool is_searched(std::size_t tier) const {
    return shifts_[tier] > 0 && sets_.totals[sets_.tiers[tier].row + tier_rows - 1] > 0;
  }

  static HWY_INLINE void add(const Hit& hit, Stretch& stretch) {
    const hn::CappedTag<double, 2> pair;
    const auto* from = reinterpret_cast<const double*>(&hit.steps);
    auto* to = reinterpret_cast<double*>(&stretch.steps);
    for (std::size_t i = 0; i < 2; i += hn::Lanes(pair))
      hn::Store(hn::Load(pair, to + i) + hn::Load(pair, from + i), pair, to + i);
  }

  /// Makes stretches that hold the sample's first `hits`.
  HWY_INLINE void cut_anew(u32 shift, u32 hits) {
    shift_ = shift;
    count_ = ceil_div(sets_.genes, 1U << shift);
    for (std::size_t s = 0; s < count_; ++s) stretches_[s].steps = {0, double(1U << shift)};
    stretches_[count_].start = {};  // every sum ends at zero
    const u32* drawn = sets_.drawn.data();
    for (const Hit& hit : std::span(sets_.hits).first(hits))
      add(hit, stretches_[*drawn++ >> shift]);
  }

  HWY_INLINE void search(const Tier& tier, Alternative alternative) {
    Vector misses[tier_vectors], total[tier_vectors], high[tier_vectors], low[tier_vectors];
    for (std::size_t v = 0; v < tier_vectors; ++v) {
      misses[v] = hn::Set(doubles, sets_.genes) - sets_.sizes_from(tier.row + v * lanes);
      total[v] = hn::LoadU(doubles, &sets_.totals[tier.row + v * lanes]);
    }
    add_new_hits(tier, misses, total);
    sum_stretches(misses, total, high, low);

    const bool above = alternative != Alternative::less;
    const bool below = alternative != Alternative::greater;
    Vector near[tier_vectors];
    bool high_is_near = false;
    bool low_is_near = false;
    for (std::size_t v = 0; v < tier_vectors; ++v) {
      const Vector depth = hn::Neg(low[v]);
      const Vector farthest = above && below ? hn::Max(high[v], depth) : above ? high[v] : depth;
      near[v] = hn::NegMulAdd(hn::Set(doubles, 1U << shift_), total[v], farthest);
      high_is_near |= !hn::AllFalse(doubles, near[v] < high[v]);
      low_is_near |= !hn::AllFalse(doubles, near[v] < depth);
    }
    if (above && high_is_near) add_windows<Sides::above>(tier, near);
    if (below && low_is_near) add_windows<Sides::below>(tier, near);
  }

  HWY_INLINE void add_new_hits(const Tier& tier, const Vector* misses, const Vector* total) {
    const u32* drawn = &sets_.drawn[tier.common - 1] + 1;
    const u32 shift = shift_;
    const std::size_t to_is_absent = sets_.to_is_absent() + tier.row;
    for (const Hit& hit : std::span(sets_.hits).first(tier.largest).subspan(tier.common)) {
      const Vector weight = hn::Set(doubles, hit.steps.weight);
      const double* is_absent = hit.is_member + to_is_absent;
      Stretch& stretch = stretches_[*drawn++ >> shift];
      add(hit, stretch);
      for (std::size_t v = 0; v < tier_vectors; ++v) {
        double* lacked = stretch.lacked.row + v * lanes;
        const Vector gain = hn::MulAdd(weight, misses[v], total[v]);
        const Vector absent = hn::LoadU(doubles, is_absent + v * lanes);
        hn::Store(hn::NegMulAdd(gain, absent, hn::Load(doubles, lacked)), doubles, lacked);
      }
    }
  }

  /// Fills each Stretch::start, and gives their extremes.
  HWY_INLINE void sum_stretches(const Vector* misses, const Vector* total, Vector* high,
                                Vector* low) {
    const Vector zero = hn::Zero(doubles);
    Vector level[tier_vectors];
    for (std::size_t v = 0; v < tier_vectors; ++v) level[v] = high[v] = low[v] = zero;
    // The last stretch may be short, and its end is known.
    Stretch* const last = &stretches_[count_ - 1];
    for (Stretch* stretch = stretches_; stretch != last; ++stretch) {
      const Vector weight = hn::Set(doubles, stretch->steps.weight);
      const Vector missed = hn::Set(doubles, stretch->steps.misses);
      for (std::size_t v = 0; v < tier_vectors; ++v) {
        double* lacked = stretch->lacked.row + v * lanes;
        const Vector gain = hn::MulAdd(weight, misses[v], hn::Load(doubles, lacked));
        hn::Store(zero, doubles, lacked);
        level[v] += hn::NegMulAdd(missed, total[v], gain);
        hn::Store(level[v], doubles, stretch[1].start.row + v * lanes);
        high[v] = hn::Max(high[v], level[v]);
        low[v] = hn::Min(low[v], level[v]);
      }
    }
    last->lacked = {};
  }

  /// A window for each run of stretches whose sums come farther from zero than `near`.
  template <Sides side>
  HWY_INLINE void add_windows(const Tier& tier, const Vector* near) {
    const hn::RebindToUnsigned<Doubles> words;
    auto bits = hn::Zero(words);
#pragma GCC unroll 2
    for (const Stretch* after = stretches_ + count_; after != stretches_; --after) {
      const auto is_farther = [&](std::size_t v) HWY_ATTR {
        if (side == Sides::above) return near[v] < hn::Load(doubles, after->start.row + v * lanes);
        return hn::Load(doubles, after[-1].start.row + v * lanes) < hn::Neg(near[v]);
      };
      auto any = is_farther(0);
      for (std::size_t v = 1; v < tier_vectors; ++v) any = hn::Or(any, is_farther(v));
      bits = bits + bits - hn::BitCast(words, hn::VecFromMask(doubles, any));
    }
    alignas(64) u64 by_lane[lanes];
    hn::Store(bits, words, by_lane);
    u64 chosen = 0;
    for (const u64 word : by_lane) chosen |= word;

    while (chosen != 0) {
      const u32 first = std::countr_zero(chosen);
      const u64 carried = chosen + (u64{1} << first);  // to just past the run of ones
      const u32 end = std::countr_zero(carried);
      chosen &= carried;
      windows_.push_back({stretches_[first].start, &tier, first << shift_, end << shift_, side});
    }
  }

  Stretch stretches_[most_stretches + 1] = {};
  u32 shift_ = 0;
  u32 count_ = 0;
  const NestedSets& sets_;
  std::vector<u32> shifts_;      ///< By tier.
  std::vector<double> savings_;  ///< By tier, over the trials.
  u32 trials_left_ = trials;
  std::vector<Window> windows_;
};

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
