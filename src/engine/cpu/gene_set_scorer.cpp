// Scores random gene sets. A permutation draws one ordered sample, whose first k genes are the set
// of size k. SIMD lanes take neighbouring sizes and walk the sorted sample together; between such
// tiers the genes that no smaller set holds are dropped.

#include <algorithm>
#include <bit>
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

struct alignas(32) Hit {
  double weight;
  double position;
  double order;  ///< When it was drawn: it is in the sets of more than this many genes.
};

/// The running sums of `lanes` rows, as in score_of_hits().
template <bool exact>
struct Walks {
  HWY_INLINE Walks(const double* row_sizes, const double* row_totals, double genes)
      : size(hn::LoadU(doubles, row_sizes)),
        misses(hn::Set(doubles, genes) - size),
        total(hn::LoadU(doubles, row_totals)),
        added_back(hn::IfThenElse(total > hn::Zero(doubles), total, hn::Set(doubles, genes))),
        gained(hn::Zero(doubles)),
        lowest(hn::Zero(doubles)) {
    total = hn::IfThenElse(total > hn::Zero(doubles), total, size);
    highest = total;
  }

  // A gene outside a lane's set samples that lane's running sum, which cannot move its extremes.
  // Fusing is allowed only where it cannot round differently.
  HWY_INLINE void step(Vector weight, Vector position, Vector order) {
    const Vector gain =
        exact ? hn::MulAdd(weight, misses, added_back) : weight * misses + added_back;
    lowest = hn::Min(lowest, level(position));
    gained = hn::IfThenElse(order < size, gained + gain, gained);
    highest = hn::Max(highest, level(position));
  }

  [[nodiscard]] HWY_INLINE Vector level(Vector position) const {
    return exact ? hn::NegMulAdd(position, total, gained) : gained - position * total;
  }

  HWY_INLINE void store(double* row_highest, double* row_lowest, double* row_totals) const {
    hn::StoreU(highest - total, doubles, row_highest);
    hn::StoreU(lowest, doubles, row_lowest);
    hn::StoreU(total, doubles, row_totals);
  }

  Vector size, misses, total, added_back, gained, lowest, highest;
};

class GeneSetScorer final : public CpuScorer {
 public:
  GeneSetScorer(const Problem& problem, const RankedList& list)
      : list_(list),
        largest_(problem.sizes.back()),
        drawn_(largest_ + 4 * blocks_at_once),
        taken_(ceil_div(problem.genes, 64)),
        taken_before_(taken_.size()),
        running_total_(largest_),
        hits_(largest_),
        sizes_(round_up(problem.rows(), tier_rows), 1.0),
        totals_(sizes_.size()),
        highest_(sizes_.size()),
        lowest_(sizes_.size()),
        scores_(sizes_.size()) {
    PERMSEA_REQUIRE(list.weights.size() == problem.genes && largest_ < problem.genes);
    PERMSEA_REQUIRE(std::is_sorted(problem.sizes.begin(), problem.sizes.end()));
    std::copy(problem.sizes.rbegin(), problem.sizes.rend(), sizes_.begin());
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
      list_.exact ? walk_tiers<true>(problem.genes) : walk_tiers<false>(problem.genes);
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
    const u32 wanted = largest_;
    u64* taken = taken_.data();
    u32* drawn = drawn_.data();
    u32 count = 0;
    for (u32 first = 0; count < wanted; first += blocks_at_once) {
      alignas(64) u32 words[4][blocks_at_once];
      for (u32 b = 0; b < blocks_at_once; ++b) {
        const RandomBlock block = philox(seed, first + b, FOR_GENE_SETS, permutation);
        for (u32 w = 0; w < 4; ++w) words[w][b] = block.word[w];
      }
      for (u32 i = 0; i < 4 * blocks_at_once && count < wanted; ++i) {
        const u32 gene = bounded_draw(words[i % 4][i / 4], genes);
        if (gene == NO_DRAW || (taken[gene / 64] >> gene % 64 & 1) != 0) continue;
        taken[gene / 64] |= u64{1} << gene % 64;
        drawn[count++] = gene;
      }
    }
  }

  /// A gene's place among the hits is the number of bits set before its own.
  void sort_hits(const double* weights) {
    u32 before = 0;
    for (std::size_t word = 0; word < taken_.size(); ++word) {
      taken_before_[word] = before;
      before += std::popcount(taken_[word]);
    }
    double total = 0;
    for (u32 order = 0; order < largest_; ++order) {
      const u32 gene = drawn_[order];
      const u64 earlier = taken_[gene / 64] & ((u64{1} << gene % 64) - 1);
      hits_[taken_before_[gene / 64] + std::popcount(earlier)] = {weights[gene], double(gene),
                                                                  double(order)};
      total += weights[gene];
      running_total_[order] = total;
    }
  }

  template <bool exact>
  void walk_tiers(double genes) {
    Hit* hits = hits_.data();
    u32 count = largest_;
    for (std::size_t row = 0; row < sizes_.size(); row += tier_rows) {
      if (exact) {
        for (std::size_t r = row; r < row + tier_rows; ++r) {
          totals_[r] = running_total_[i32(sizes_[r]) - 1];
        }
      } else {
        add_totals_in_list_order(row, count);
      }
      Walks<exact> first(&sizes_[row], &totals_[row], genes);
      Walks<exact> second(&sizes_[row + lanes], &totals_[row + lanes], genes);
      const double next_size = row + tier_rows < sizes_.size() ? sizes_[row + tier_rows] : 0;
      u32 kept = 0;
      for (u32 i = 0; i < count; ++i) {
        const Vector weight = hn::Set(doubles, hits[i].weight);
        const Vector position = hn::Set(doubles, hits[i].position);
        const Vector order = hn::Set(doubles, hits[i].order);
        first.step(weight, position, order);
        second.step(weight, position, order);
        // Keeps the hits that the next tier holds, without a branch.
        // Doubles that are not negative compare as their bits do, which spares the vector units.
        u64 order_bits = 0;
        hwy::CopyBytes<sizeof order_bits>(&hits[i].order, &order_bits);
        hits[kept] = hits[i];
        kept += order_bits < bits_of_double(next_size) ? 1 : 0;
      }
      count = kept;
      first.store(&highest_[row], &lowest_[row], &totals_[row]);
      second.store(&highest_[row + lanes], &lowest_[row + lanes], &totals_[row + lanes]);
    }
  }

  /// Sums of weights that are not integers depend on their order, which score_of_hits() fixes.
  void add_totals_in_list_order(std::size_t first_row, u32 count) {
    for (std::size_t row = first_row; row < first_row + tier_rows; row += lanes) {
      const Vector size = hn::LoadU(doubles, &sizes_[row]);
      Vector total = hn::Zero(doubles);
      for (u32 i = 0; i < count; ++i) {
        total += hn::IfThenElseZero(hn::Set(doubles, hits_[i].order) < size,
                                    hn::Set(doubles, hits_[i].weight));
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
