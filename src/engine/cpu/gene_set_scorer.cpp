// Scores random gene sets. A permutation draws one ordered sample, whose first k genes are the set
// of size k. SIMD lanes take neighbouring sizes and walk the sorted sample together; between such
// tiers the genes that no smaller set holds are dropped.

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "core/require.hpp"
#include "engine/cpu/scorer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/gene_set_scorer.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Doubles>;
constexpr Doubles doubles;
constexpr u32 lanes = hn::MaxLanes(doubles);
/// Two vectors walk side by side, so that one step need not wait for the last.
constexpr u32 tier_rows = 2 * lanes;
constexpr u32 blocks_at_once = 32;  ///< Of random words, so that Philox is vectorised.
/// Hits that no later tier holds are dropped once the others are less than this share of all.
constexpr double drop_below_share = 0.93;

struct alignas(32) Hit {
  double weight;
  double position;
  std::size_t rows_without;  ///< How many of the sets are too small to hold it.
};

/// One load and one store, where GCC would copy the struct in two halves.
HWY_INLINE void copy_hit(const Hit* from, Hit* to) {
  const hn::CappedTag<std::uint8_t, sizeof(Hit)> bytes;
  for (std::size_t i = 0; i < sizeof(Hit); i += hn::Lanes(bytes)) {
    hn::Store(hn::Load(bytes, reinterpret_cast<const std::uint8_t*>(from) + i), bytes,
              reinterpret_cast<std::uint8_t*>(to) + i);
  }
}

/// The running sums of `lanes` rows, as in score_of_hits().
template <bool exact>
struct Walks {
  HWY_INLINE Walks(const double* row_sizes, const double* row_totals, double genes)
      : misses(hn::Set(doubles, genes) - hn::LoadU(doubles, row_sizes)),
        total(hn::LoadU(doubles, row_totals)),
        added_back(hn::IfThenElse(total > hn::Zero(doubles), total, hn::Set(doubles, genes))),
        gained(hn::Zero(doubles)),
        lowest(hn::Zero(doubles)) {
    total = hn::IfThenElse(total > hn::Zero(doubles), total, hn::LoadU(doubles, row_sizes));
    highest = total;
  }

  // `is_member` is 1 or 0. Multiplying by it takes one instruction, and on AVX2 a comparison and a
  // blend take two. A gene outside a lane's set samples that lane's running sum, which cannot move
  // its extremes. Fusing is allowed only where it cannot round differently.
  HWY_INLINE void step(Vector weight, Vector position, Vector is_member) {
    const Vector gain =
        exact ? hn::MulAdd(weight, misses, added_back) : weight * misses + added_back;
    const Vector before =
        exact ? hn::NegMulAdd(position, total, gained) : gained - position * total;
    lowest = hn::Min(lowest, before);
    gained = hn::MulAdd(gain, is_member, gained);
    highest =
        hn::Max(highest, exact ? hn::MulAdd(gain, is_member, before) : gained - position * total);
  }

  HWY_INLINE void store(double* row_highest, double* row_lowest, double* row_totals) const {
    hn::StoreU(highest - total, doubles, row_highest);
    hn::StoreU(lowest, doubles, row_lowest);
    hn::StoreU(total, doubles, row_totals);
  }

  Vector misses, total, added_back, gained, lowest, highest;
};

/// `is_member` has a 1 or a 0 for each row of the tier.
template <bool exact>
HWY_INLINE void step_both(const Hit& hit, const double* is_member, Walks<exact>& first,
                          Walks<exact>& second) {
  const Vector weight = hn::Set(doubles, hit.weight);
  const Vector position = hn::Set(doubles, hit.position);
  first.step(weight, position, hn::LoadU(doubles, is_member));
  second.step(weight, position, hn::LoadU(doubles, is_member + lanes));
}

class GeneSetScorer final : public CpuScorer {
 public:
  GeneSetScorer(const Problem& problem, const RankedList& list)
      : list_(list),
        largest_(problem.sizes.back()),
        drawn_(largest_),
        taken_(ceil_div(problem.genes, 64)),
        taken_before_(taken_.size()),
        running_total_(largest_),
        hits_(largest_),
        rows_without_(largest_),
        sizes_(round_up(problem.rows(), tier_rows), 1.0),
        totals_(sizes_.size()),
        highest_(sizes_.size()),
        lowest_(sizes_.size()),
        scores_(sizes_.size()) {
    PERMSEA_REQUIRE(list.weights.size() == problem.genes && largest_ < problem.genes);
    PERMSEA_REQUIRE(std::is_sorted(problem.sizes.begin(), problem.sizes.end()));
    std::copy(problem.sizes.rbegin(), problem.sizes.rend(), sizes_.begin());
    for (u32 order = 0; order < largest_; ++order) {
      rows_without_[order] = std::ranges::upper_bound(problem.sizes, order) - problem.sizes.begin();
    }
    ones_then_zeros_.assign(problem.rows(), 1.0);
    ones_then_zeros_.resize(problem.rows() + sizes_.size(), 0.0);
  }

  [[nodiscard]] u32 batch() const override {
    constexpr u64 steps_in_a_batch = 4'000'000;  // a few milliseconds
    const u64 steps_each = u64{largest_} * sizes_.size() / 8 + 1;
    return std::clamp<u64>(steps_in_a_batch / steps_each, 1, 256);
  }

  void score(const Problem& problem, Range range, i32* scores, std::size_t stride) override {
    const u32 rows = problem.rows();
    for (u64 permutation = range.begin; permutation < range.end; ++permutation) {
      draw(problem, permutation);
      sort_hits(list_.weights.data());
      list_.exact ? walk_tiers<true>(problem) : walk_tiers<false>(problem);
      finish(problem.genes, u32(problem.alternative));
      i32* column = scores + (permutation - range.begin);
      for (u32 row = 0; row < rows; ++row) column[row * stride] = scores_[rows - 1 - row];
    }
  }

 private:
  /// The sample is the first distinct draws of the permutation's stream.
  void draw(const Problem& problem, u64 permutation) {
    std::fill(taken_.begin(), taken_.end(), 0);
    const u64 seed = problem.seed;
    const u32 genes = problem.genes;
    const double* weights = list_.weights.data();
    u64* taken = taken_.data();
    u32* drawn = drawn_.data();
    const u32* const end = drawn + largest_;
    for (u32 first = 0;; first += blocks_at_once) {
      alignas(64) u32 words[4][blocks_at_once];
      for (u32 b = 0; b < blocks_at_once; ++b) {
        const RandomBlock block = philox(seed, first + b, FOR_GENE_SETS, permutation);
        for (u32 w = 0; w < 4; ++w) words[w][b] = block.word[w];
      }
      for (u32 b = 0; b < blocks_at_once; ++b) {
#pragma GCC unroll 4
        for (const auto& word : words) {
          const u32 gene = bounded_draw(word[b], genes);
          if (gene == NO_DRAW || (taken[gene / 64] >> gene % 64 & 1) != 0) continue;
          taken[gene / 64] |= u64{1} << gene % 64;
          PREFETCH(weights + gene);  // for sort_hits()
          *drawn++ = gene;
          if (drawn == end) return;
        }
      }
    }
  }

  /// A gene's place among the hits is the number of bits set before its own.
  void sort_hits(const double* weights) {
    u32 before = 0;
#pragma GCC unroll 4
    for (std::size_t word = 0; word < taken_.size(); ++word) {
      taken_before_[word] = before;
      before += std::popcount(taken_[word]);
    }
    double total = 0;
    for (u32 order = 0; order < largest_; ++order) {
      const u32 gene = drawn_[order];
      const u64 earlier = taken_[gene / 64] & ((u64{1} << gene % 64) - 1);
      const double weight = weights[gene];
      const u32 place = taken_before_[gene / 64] + std::popcount(earlier);
      hits_[place] = {weight, double(gene), rows_without_[order]};
      total += weight;
      running_total_[order] = total;
    }
    for (std::size_t row = 0; row < sizes_.size(); ++row)
      totals_[row] = running_total_[i32(sizes_[row]) - 1];
  }

  template <bool exact>
  HWY_NOINLINE void walk_tiers(const Problem& problem) {
    const std::size_t rows = problem.rows();
    Hit* const hits = hits_.data();
    const Hit* end = hits + largest_;
    for (std::size_t row = 0, next = tier_rows; row < rows; row = next, next += tier_rows) {
      if (!exact) add_totals_in_list_order(row, {hits, end});
      Walks<exact> first(&sizes_[row], &totals_[row], problem.genes);
      Walks<exact> second(&sizes_[row + lanes], &totals_[row + lanes], problem.genes);
      const double* is_member = &ones_then_zeros_[row];
      if (next < rows && sizes_[next] < drop_below_share * double(end - hits)) {
        // Keeps the hits that the next tier holds, without a branch. The vector units bound this
        // loop, so that is nearly free here; a loop of its own makes a permutation 11 % slower.
        Hit* kept = hits;
        for (const Hit* hit = hits; hit < end; ++hit) {
          const std::size_t rows_without = hit->rows_without;
          step_both(*hit, is_member + rows_without, first, second);
          copy_hit(hit, kept);
          kept += rows_without < rows - next ? 1 : 0;
        }
        end = kept;
      } else {
#pragma GCC unroll 2
        for (const Hit* hit = hits; hit < end; ++hit)
          step_both(*hit, is_member + hit->rows_without, first, second);
      }
      first.store(&highest_[row], &lowest_[row], &totals_[row]);
      second.store(&highest_[row + lanes], &lowest_[row + lanes], &totals_[row + lanes]);
    }
  }

  /// Sums of weights that are not integers depend on their order, which score_of_hits() fixes.
  void add_totals_in_list_order(std::size_t first_row, std::span<const Hit> hits) {
    for (std::size_t row = first_row; row < first_row + tier_rows; row += lanes) {
      Vector total = hn::Zero(doubles);
      for (const Hit& hit : hits) {
        total += hn::Set(doubles, hit.weight) *
                 hn::LoadU(doubles, &ones_then_zeros_[row + hit.rows_without]);
      }
      hn::StoreU(total, doubles, &totals_[row]);
    }
  }

  void finish(double genes, u32 alternative) {
    for (std::size_t row = 0; row < sizes_.size(); ++row) {
      scores_[row] = score_of_extremes(highest_[row], lowest_[row], totals_[row],
                                       genes - sizes_[row], alternative);
    }
  }

  const RankedList& list_;
  u32 largest_;
  std::vector<u32> drawn_;
  std::vector<u64> taken_;  ///< A bit for each gene.
  std::vector<u32> taken_before_;
  std::vector<double> running_total_;
  std::vector<Hit> hits_;
  std::vector<u32> rows_without_;  ///< Hit::rows_without, in the order of the draws.
  /// A one for each row, and then zeros. So [row + rows_without] says whether a row holds a hit.
  std::vector<double> ones_then_zeros_;
  // By row, from the largest size down, padded to whole tiers.
  std::vector<double> sizes_, totals_, highest_, lowest_;
  std::vector<i32> scores_;
};

}  // namespace

CpuScorer* new_gene_set_scorer(const Problem& problem, const RankedList& list) {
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
