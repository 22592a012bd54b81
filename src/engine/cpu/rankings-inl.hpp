// Ranks the genes by their keys under a batch of permutations, with a permutation in each SIMD
// lane. Included once for each of Highway's targets.

#if defined(PERMSEA_RANKINGS) == defined(HWY_TARGET_TOGGLE)
#ifdef PERMSEA_RANKINGS
#undef PERMSEA_RANKINGS
#else
#define PERMSEA_RANKINGS
#endif

#include <hwy/highway.h>

#include <memory>
#include <utility>
#include <vector>

#include "core/require.hpp"
#include "engine/cpu/lane_sort-inl.hpp"
#include "engine/cpu/scorer.hpp"

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {

/// A gene past the last serves as padding. Its position is past the last too, and weighs nothing.
template <class Position>
class Rankings {
 public:
  using Positions = PerLane<Position, CpuKeys::batch>;

  Rankings(u32 genes, const FixedSets& sets, std::unique_ptr<CpuKeys> key_stage)
      : sets_(sets),
        key_stage_(std::move(key_stage)),
        genes_(genes),
        // Off the powers of two, which collide in the cache.
        stride_(round_up(genes_, PANEL) + 16),
        lists_(CpuKeys::batch * stride_),
        fixed_weights_(sets.weights),
        ranked_(round_up(genes_, sort_block), last_row<double, lanes>()),
        orders_(lanes * stride_),
        own_positions_(CpuKeys::batch * stride_, genes),
        mirrors_(sets.has_mirrored(genes)),
        positions_(round_up(genes_ + 1, 8) + (mirrors_ ? genes_ : 0)) {
    PERMSEA_REQUIRE(genes_ < 1U << gene_bits);
    PERMSEA_REQUIRE(!sets.has_fixed_weights() || sets.weights.size() == genes_);
    fixed_weights_.push_back(0);
  }

  void rank(const Problem& problem, Range range) {
    key_stage_->write(problem, range, lists_.data(), stride_);
    for (u32 first = 0; first < range.size(); first += lanes) sort(first);
    gather_positions();
    if (sets_.has_fixed_weights()) return;
    // The usual exponent gets a loop of its own, without branches.
    for (u32 p = 0; p < range.size(); ++p)
      sets_.exponent == 1 ? weigh(p, 1) : weigh(p, sets_.exponent);
  }

  /// By gene. After the padding, the mirrored positions follow, if a set needs them.
  [[nodiscard]] const Positions* positions() const { return positions_.data(); }

  /// By position.
  [[nodiscard]] const u32* weights(u32 permutation) const {
    return sets_.has_fixed_weights() ? fixed_weights_.data() : &lists_[permutation * stride_];
  }

 private:
  // A gene is sorted as (key, gene), in the bits of a double, since AVX2 has no minimum of 64-bit
  // integers. `normal_bit` makes the double a positive normal number.
  static constexpr u64 normal_bit = u64{1} << 61;
  static constexpr u32 gene_bits = 29;

  /// Sorts lists_ and fills own_positions_ for `lanes` permutations, from `first` on.
  HWY_NOINLINE void sort(u32 first) {
    const std::size_t genes = genes_;
    const std::size_t stride = stride_;
    u32* keys = &lists_[first * stride];
    PerLane<double, lanes>* ranked = ranked_.data();
    for (std::size_t gene = 0; gene < genes; ++gene) {
      for (u32 lane = 0; lane < lanes; ++lane) {
        const u64 key = keys[lane * stride + gene];
        ranked[gene].lane[lane] = double_of_bits(normal_bit | key << gene_bits | gene);
      }
    }
    sort_lanes(
        [&](std::size_t i) -> auto& { return ranked[i]; }, ranked_.size(), ranked);
    // A piece at a time, which stays in the L1 cache while each lane is taken from it.
    constexpr std::size_t piece = 128;
    for (std::size_t begin = 0; begin < genes; begin += piece) {
      for (u32 lane = 0; lane < lanes; ++lane) {
        Position* order = &orders_[lane * stride];
        u32* own_keys = keys + lane * stride;
        for (std::size_t i = begin, end = std::min(begin + piece, genes); i < end; ++i) {
          const u64 packed = bits_of_double(ranked[i].lane[lane]);
          order[i] = packed % (1U << gene_bits);
          own_keys[i] = u32(packed >> gene_bits);
        }
      }
    }
    // One permutation's positions are scattered within the cache, where a batch's would not fit.
    for (u32 lane = 0; lane < lanes; ++lane) {
      const Position* order = &orders_[lane * stride];
      Position* positions = &own_positions_[(first + lane) * stride];
#pragma GCC unroll 4
      for (std::size_t position = 0; position < genes; ++position)
        positions[order[position]] = position;
    }
  }

  HWY_NOINLINE void gather_positions() {
    const std::size_t stride = stride_;
    const Position* from = own_positions_.data();
    Positions* to = positions_.data();
    for (std::size_t gene = 0, end = round_up(genes_ + 1, 8); gene < end; gene += 8) {
      for (std::size_t p = 0; p < CpuKeys::batch; p += 8)
        transpose_square(from + p * stride + gene, stride, to[gene].lane + p, CpuKeys::batch);
    }
    const Position last = genes_ - 1;
    for (std::size_t gene = 0, end = mirrors_ ? genes_ : 0; gene < end; ++gene) {
      Positions mirrored;
      for (std::size_t p = 0; p < CpuKeys::batch; ++p) mirrored.lane[p] = last - to[gene].lane[p];
      to[end + 1 + gene] = mirrored;
    }
  }

  HWY_INLINE void weigh(u32 permutation, double exponent) {
    const std::size_t genes = genes_;
    u32* list = &lists_[permutation * stride_];
    const double largest = largest_magnitude(list[0], list[genes - 1]);
    const double full = sets_.full_weight;
    for (std::size_t position = 0; position < genes; ++position)
      list[position] = weight_of_key(list[position], largest, exponent, full);
    list[genes] = 0;
  }

  const FixedSets& sets_;
  std::unique_ptr<CpuKeys> key_stage_;
  std::size_t genes_;
  std::size_t stride_;
  /// For each permutation its keys by gene, then its keys by position, and then its weights.
  std::vector<u32> lists_;
  std::vector<u32> fixed_weights_;
  std::vector<PerLane<double, lanes>> ranked_;  ///< Packed genes.
  std::vector<Position> orders_;                ///< Their genes, as [lane][position].
  std::vector<Position> own_positions_;         ///< [permutation][gene]
  bool mirrors_;
  std::vector<Positions> positions_;
};

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
