// Scores random gene sets. A permutation draws one ordered sample, whose first k genes are the set
// of size k. SIMD lanes take neighbouring sizes and walk the sorted sample together, but only
// where their extremes can lie.

#include <algorithm>
#include <span>
#include <vector>

#include "core/require.hpp"
#include "engine/cpu/scorer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/gene_set_scorer.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "engine/cpu/extreme_windows-inl.hpp"
#include "engine/cpu/nested_sets-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {
namespace {

/// The running sums of `lanes` rows, as in score_of_hits().
template <bool exact, Sides sides>
struct Walks {
  /// An implicit constructor would not be compiled for the instruction set, which NEON's needs.
  HWY_INLINE Walks()
      : misses(hn::Zero(doubles)),
        total(misses),
        added_back(misses),
        gained(misses),
        lowest(misses),
        highest(misses) {}

  HWY_INLINE void start(Vector genes, Vector size, Vector weight, Vector position, Vector level) {
    misses = genes - size;
    total = added_back = weight;
    if (sides == Sides::both) {  // only then may a set weigh nothing
      added_back = hn::IfThenElse(weight > hn::Zero(doubles), weight, genes);
      total = hn::IfThenElse(weight > hn::Zero(doubles), weight, size);
    }
    gained = hn::MulAdd(position, total, level);
    highest = total;
  }

  // A gene outside a lane's set samples that lane's running sum, which cannot move its extremes.
  // Fusing is allowed only where it cannot round differently.
  HWY_INLINE void step(Vector weight, Vector position, Vector is_member) {
    const Vector gain =
        exact ? hn::MulAdd(weight, misses, added_back) : weight * misses + added_back;
    if (sides != Sides::above) lowest = hn::Min(lowest, level_at(position));
    gained = hn::MulAdd(gain, is_member, gained);
    if (sides != Sides::below) highest = hn::Max(highest, level_at(position));
  }

  [[nodiscard]] HWY_INLINE Vector level_at(Vector position) const {
    return exact ? hn::NegMulAdd(position, total, gained) : gained - position * total;
  }

  /// Widens the extremes that other windows gave.
  HWY_INLINE void store(double* row_highest, double* row_lowest, double* row_totals) const {
    hn::StoreU(hn::Max(highest - total, hn::LoadU(doubles, row_highest)), doubles, row_highest);
    hn::StoreU(hn::Min(lowest, hn::LoadU(doubles, row_lowest)), doubles, row_lowest);
    if (sides == Sides::both) hn::StoreU(total, doubles, row_totals);
  }

  Vector misses, total, added_back, gained, lowest, highest;
};

class GeneSetScorer final : public CpuScorer {
 public:
  GeneSetScorer(const Problem& problem, const RankedList& list)
      : list_(list),
        sets_(problem),
        highest_(sets_.sizes.size()),
        lowest_(sets_.sizes.size()),
        scores_(sets_.sizes.size()),
        windows_(sets_, list.exact) {}

  [[nodiscard]] u32 batch() const override {
    constexpr u64 steps_in_a_batch = 4'000'000;  // a few milliseconds
    const u64 steps_each = sets_.hits.size() * sets_.sizes.size() / 8 + 1;
    return std::clamp<u64>(steps_in_a_batch / steps_each, 1, 256);
  }

  void score(const Problem& problem, Range range, i32* scores, std::size_t stride) override {
    const std::size_t rows = problem.rows();
    for (u64 permutation = range.begin; permutation < range.end; ++permutation) {
      sets_.draw(problem.seed, permutation, list_.weights.data());
      sets_.sort();
      walk_all(windows_.find(problem.alternative));
      finish(u32(problem.alternative));
      i32* column = scores + (permutation - range.begin);
#pragma GCC unroll 4
      for (std::size_t row = 0; row < rows; ++row) column[row * stride] = scores_[rows - 1 - row];
    }
  }

 private:
  HWY_NOINLINE void walk_all(std::span<const Window> windows) {
    std::fill(highest_.begin(), highest_.end(), 0);
    std::fill(lowest_.begin(), lowest_.end(), 0);
    std::span<const i32> picked;
    bool picked_whole = false;
    // From the largest tier down, so that one whole list's hits can be picked from the last one's.
    for (std::size_t i = windows.size(); i > 0; --i) {
      const Window& window = windows[i - 1];
      const bool whole = window.sides == Sides::both;
      picked = whole && picked_whole ? sets_.pick_among(*window.tier, picked)
                                     : sets_.pick(*window.tier, window.begin, window.end);
      picked_whole = whole;
      if (window.sides == Sides::above) {
        walk<true, Sides::above>(window, picked);
      } else if (window.sides == Sides::below) {
        walk<true, Sides::below>(window, picked);
      } else if (list_.exact) {
        walk<true, Sides::both>(window, picked);
      } else {
        add_totals_in_list_order(window.tier->row, picked);
        walk<false, Sides::both>(window, picked);
      }
    }
  }

  template <bool exact, Sides sides>
  HWY_INLINE void walk(const Window& window, std::span<const i32> picked) {
    const std::size_t first = window.tier->row;
    Walks<exact, sides> walks[tier_vectors];
    for (std::size_t v = 0, row = first; v < tier_vectors; ++v, row += lanes) {
      walks[v].start(hn::Set(doubles, sets_.genes), sets_.sizes_from(row),
                     hn::LoadU(doubles, &sets_.totals[row]), hn::Set(doubles, window.begin),
                     hn::Load(doubles, window.start.row + v * lanes));
    }
    for (const std::size_t order : picked) {
      const Hit& hit = sets_.hits[order];
      const Vector weight = hn::Set(doubles, hit.steps.weight);
      const Vector position = hn::Set(doubles, hit.position);
      for (std::size_t v = 0; v < tier_vectors; ++v)
        walks[v].step(weight, position, hn::LoadU(doubles, hit.is_member + first + v * lanes));
    }
    for (std::size_t v = 0, row = first; v < tier_vectors; ++v, row += lanes)
      walks[v].store(&highest_[row], &lowest_[row], &sets_.totals[row]);
  }

  /// Sums of weights that are not integers depend on their order, which score_of_hits() fixes.
  HWY_INLINE void add_totals_in_list_order(std::size_t first, std::span<const i32> picked) {
    Vector totals[tier_vectors];
    for (Vector& total : totals) total = hn::Zero(doubles);
    for (const std::size_t order : picked) {
      const Hit& hit = sets_.hits[order];
      const Vector weight = hn::Set(doubles, hit.steps.weight);
      for (std::size_t v = 0; v < tier_vectors; ++v)
        totals[v] += weight * hn::LoadU(doubles, hit.is_member + first + v * lanes);
    }
    for (std::size_t v = 0; v < tier_vectors; ++v)
      hn::StoreU(totals[v], doubles, &sets_.totals[first + v * lanes]);
  }

  void finish(u32 alternative) {
    const u32 genes = sets_.genes;
    for (std::size_t row = 0; row < scores_.size(); ++row) {
      scores_[row] = score_of_extremes(highest_[row], lowest_[row], sets_.totals[row],
                                       i32(genes - sets_.sizes[row]), alternative);
    }
  }

  const RankedList& list_;
  NestedSets sets_;
  // By row of sets_.
  std::vector<double> highest_, lowest_;
  std::vector<i32> scores_;
  ExtremeWindows windows_;
};

}  // namespace

CpuScorer* new_gene_set_scorer(const Problem& problem, const RankedList& list) {
  PERMSEA_REQUIRE(std::is_sorted(problem.sizes.begin(), problem.sizes.end()));
  PERMSEA_REQUIRE(problem.sizes.front() > 0 && problem.sizes.back() < problem.genes);
  PERMSEA_REQUIRE(list.weights.size() == problem.genes);
  return new GeneSetScorer(problem, list);
}

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace permsea::engine {

HWY_EXPORT(new_gene_set_scorer);

std::unique_ptr<CpuScorer> make_gene_set_scorer(const Problem& problem, const RankedList& list) {
  return std::unique_ptr<CpuScorer>(HWY_DYNAMIC_DISPATCH(new_gene_set_scorer)(problem, list));
}

}  // namespace permsea::engine
#endif
