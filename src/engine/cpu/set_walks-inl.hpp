// Scores a group of sets on one ranked list, with a set in each SIMD lane. Included once for each
// of Highway's targets.
//
// In the units of kernels/shared/score.h, a running sum is what the hits have gained, less W for
// each miss. One pass finds the gains and so W, and another the extremes. Every quantity is an
// integer of at most W n, so neither that order nor fusing can round it.

#if defined(PERMSEA_SET_WALKS) == defined(HWY_TARGET_TOGGLE)
#ifdef PERMSEA_SET_WALKS
#undef PERMSEA_SET_WALKS
#else
#define PERMSEA_SET_WALKS
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "core/clock.hpp"
#include "engine/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {

constexpr std::size_t group_sets = 8;

class SetWalks {
 public:
  template <class Value>
  using BySet = PerLane<Value, group_sets>;

  SetWalks(u32 genes, std::size_t longest) : SetWalks(genes, longest, gathers_pay()) {}

  /// The sets are the lanes of `hits` from `first` on. Their hits ascend, and are padded to an even
  /// number with the position past the list, which must weigh 0.
  template <class Position, std::size_t width>
  HWY_INLINE BySet<i32> score(std::span<const PerLane<Position, width>> hits, std::size_t first,
                              const BySet<i32>& sizes, const u32* weights, u32 alternative) {
    BySet<double> misses, totals, highest, lowest;
    for (std::size_t set = 0; set < group_sets; set += lanes)
      hn::Store(hn::Set(doubles, genes_) - load_as_doubles(sizes.lane + set), doubles,
                misses.lane + set);
    has_gathers&& gathers_ ? add_gains<true>(hits, first, weights, sizes, misses)
                           : add_gains<false>(hits, first, weights, sizes, misses);
    find_totals(hits.size(), sizes, misses, totals);
    find_extremes(hits.size(), totals, highest, lowest);
    BySet<i32> scores;
    // Left rolled, for the compiler to vectorise.
#pragma GCC unroll 1
    for (std::size_t set = 0; set < group_sets; ++set) {
      scores.lane[set] = score_of_extremes(highest.lane[set], lowest.lane[set], totals.lane[set],
                                           misses.lane[set], alternative);
    }
    return scores;
  }

 private:
  static constexpr std::size_t vectors = group_sets / lanes;
  using Counts = hn::CappedTag<i32, group_sets>;
  static constexpr std::size_t count_lanes = hn::MaxLanes(Counts());

  static constexpr bool has_gathers = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;

  SetWalks(u32 genes, std::size_t longest, bool gathers)
      : genes_(genes), gathers_(gathers), gained_(longest), missed_(longest) {}

  /// A gather instruction beats single loads on some processors, and takes several times as long on
  /// others or with other microcode. So both are timed, once. No result depends on the choice.
  static bool gathers_pay() {
    static const bool pay = has_gathers && least_seconds(true) < least_seconds(false);
    return pay;
  }

  static HWY_NOINLINE double least_seconds(bool gathers) {
    // As far apart as real hits are, since that is where gathers may gain.
    constexpr u32 apart = 8;
    constexpr u32 genes = 2048 * apart;
    std::vector<BySet<u16>> hits(genes / apart / group_sets);
    for (u32 i = 0; i < genes / apart; ++i) hits[i / group_sets].lane[i % group_sets] = i * apart;
    const std::vector<u32> weights(genes, 1);
    BySet<i32> sizes;
    std::fill_n(sizes.lane, group_sets, hits.size());
    SetWalks walks(genes, hits.size(), gathers);
    double least = HUGE_VAL;
    for (u32 trial = 0; trial < 50; ++trial) {
      const double began = now();
      [[maybe_unused]] const volatile i32 used =
          walks.score<u16, group_sets>(hits, 0, sizes, weights.data(), TWO_SIDED).lane[0];
      least = smaller(least, now() - began);
    }
    return least;
  }

  static HWY_INLINE hn::Vec<Counts> load(const i32* positions) {
    return hn::Load(Counts(), positions);
  }
  static HWY_INLINE hn::Vec<Counts> load(const u16* positions) {
    return hn::PromoteTo(Counts(), hn::Load(hn::Rebind<u16, Counts>(), positions));
  }

  /// Fills gained_ and missed_. Padding has all of a set's misses before it, so the sum stays at
  /// zero.
  template <bool gathers, class Position, std::size_t width>
  HWY_INLINE void add_gains(std::span<const PerLane<Position, width>> hits, std::size_t first,
                            const u32* weights, const BySet<i32>& sizes,
                            const BySet<double>& misses) {
    Vector gained[vectors];
    for (Vector& sum : gained) sum = hn::Zero(doubles);
    auto earlier_hits = hn::Zero(Counts());
    BySet<double>* gained_by_hit = gained_.data();
    BySet<i32>* missed_by_hit = missed_.data();
    for (const auto& all_lanes : hits) {
      const Position* const hit = all_lanes.lane + first;
      BySet<i32> gathered;
      for (std::size_t set = 0; gathers && set < group_sets; set += count_lanes) {
        const auto* table = reinterpret_cast<const i32*>(weights);
        hn::Store(hn::GatherIndex(Counts(), table, load(hit + set)), Counts(), gathered.lane + set);
      }
      for (std::size_t v = 0, set = 0; v < vectors; ++v, set += lanes) {
        i32 own[lanes];
        for (std::size_t lane = 0; !gathers && lane < lanes; ++lane)
          own[lane] = weights[hit[set + lane]];
        const Vector weight = load_as_doubles(gathers ? gathered.lane + set : own);
        gained[v] = hn::MulAdd(weight, hn::Load(doubles, misses.lane + set), gained[v]);
        hn::Store(gained[v], doubles, gained_by_hit->lane + set);
      }
      for (std::size_t set = 0; set < group_sets; set += count_lanes) {
        const auto hits_before = hn::Min(earlier_hits, hn::Load(Counts(), sizes.lane + set));
        hn::Store(load(hit + set) - hits_before, Counts(), missed_by_hit->lane + set);
      }
      earlier_hits += hn::Set(Counts(), 1);
      ++gained_by_hit;
      ++missed_by_hit;
    }
  }

  HWY_INLINE void find_totals(std::size_t length, const BySet<i32>& sizes,
                              const BySet<double>& misses, BySet<double>& totals) {
    bool all_weigh = true;
    for (std::size_t set = 0; set < group_sets; set += lanes) {
      const Vector gained = hn::Load(doubles, gained_[length - 1].lane + set);
      hn::Store(gained / hn::Load(doubles, misses.lane + set), doubles, totals.lane + set);
      all_weigh &= hn::AllTrue(doubles, gained > hn::Zero(doubles));
    }
    // A set that weighs nothing takes weights of one.
    for (std::size_t set = 0; !all_weigh && set < group_sets; ++set) {
      if (totals.lane[set] > 0) continue;
      totals.lane[set] = sizes.lane[set];
      for (std::size_t i = 0; i < length; ++i)
        gained_[i].lane[set] = smaller(double(i + 1), totals.lane[set]) * misses.lane[set];
    }
  }

  HWY_INLINE void find_extremes(std::size_t length, const BySet<double>& totals,
                                BySet<double>& highest, BySet<double>& lowest) const {
    Vector gained[vectors], high[vectors], low[vectors];
    for (std::size_t v = 0; v < vectors; ++v) gained[v] = high[v] = low[v] = hn::Zero(doubles);
    // Two hits at a time, so that an extreme need not wait for the last.
    for (std::size_t i = 0; i < length; i += 2) {
      for (std::size_t v = 0, set = 0; v < vectors; ++v, set += lanes) {
        const Vector total = hn::Load(doubles, totals.lane + set);
        const Vector first = load_as_doubles(missed_[i].lane + set);
        const Vector second = load_as_doubles(missed_[i + 1].lane + set);
        const Vector between = hn::Load(doubles, gained_[i].lane + set);
        low[v] = hn::Min(low[v], hn::Min(hn::NegMulAdd(first, total, gained[v]),
                                         hn::NegMulAdd(second, total, between)));
        gained[v] = hn::Load(doubles, gained_[i + 1].lane + set);
        high[v] = hn::Max(high[v], hn::Max(hn::NegMulAdd(first, total, between),
                                           hn::NegMulAdd(second, total, gained[v])));
      }
    }
    for (std::size_t v = 0; v < vectors; ++v) {
      hn::Store(high[v], doubles, highest.lane + v * lanes);
      hn::Store(low[v], doubles, lowest.lane + v * lanes);
    }
  }

  double genes_;
  bool gathers_;
  // By hit.
  std::vector<BySet<double>> gained_;  ///< Up to and with it.
  std::vector<BySet<i32>> missed_;     ///< The misses before it.
};

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
