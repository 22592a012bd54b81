// Ranks the genes by their keys under a batch of permutations, with a permutation in each SIMD
// lane. Included once for each of Highway's targets.

#if defined(PERMSEA_RANKINGS) == defined(HWY_TARGET_TOGGLE)
#ifdef PERMSEA_RANKINGS
#undef PERMSEA_RANKINGS
#else
#define PERMSEA_RANKINGS
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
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
        gene_bits_(std::max<u32>(std::bit_width(genes), 8)),
        ranked_(round_up(genes_, sort_block)),
        orders_(side * stride_),
        own_positions_(CpuKeys::batch * stride_, genes),
        mirrors_(sets.has_mirrored(genes)),
        positions_(round_up(genes_ + 1, 8) + (mirrors_ ? genes_ : 0)) {
    PERMSEA_REQUIRE(gene_bits_ < 30);
    PERMSEA_REQUIRE(!sets.has_fixed_weights() || sets.weights.size() == genes_);
    fixed_weights_.push_back(0);
  }

  void rank(const Problem& problem, Range range) {
    key_stage_->write(problem, range, lists_.data(), stride_);
    for (u32 first = 0; first < range.size(); first += side)
      sort(first, std::min<u32>(side, range.size() - first));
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
  static constexpr u32 side = std::max<u32>(hn::MaxLanes(hn::CappedTag<u32, CpuKeys::batch>()), 8);

  /// Fills own_positions_ for `count` permutations from `first` on, and sorts their lists_ unless
  /// the weights are fixed. A gene is sorted in 32 bits, as a coarse key above its number. That
  /// takes half the time of whole keys, and leaves only a few neighbours to put right.
  HWY_NOINLINE void sort(u32 first, u32 count) {
    const std::size_t genes = genes_;
    const std::size_t stride = stride_;
    u32* const orders = orders_.data();
    for (u32 lane = 0; lane < count; ++lane)
      pack(&lists_[(first + lane) * stride], orders + lane * stride);
    PerLane<u32, side>* ranked = ranked_.data();
    for (std::size_t i = 0, end = ranked_.size(); i < end; i += 8) {
      for (u32 lane = 0; lane < side; lane += 8)
        transpose_square(orders + lane * stride + i, stride, ranked[i].lane + lane, side);
    }
    sort_lanes(
        [&](std::size_t i) -> auto& { return ranked[i]; }, ranked_.size(), ranked);
    for (std::size_t i = 0; i < genes; i += 8) {
      for (u32 lane = 0; lane < side; lane += 8)
        transpose_square(ranked[i].lane + lane, side, orders + lane * stride + i, stride);
    }

    const u32 mask = (1U << gene_bits_) - 1;
    for (u32 lane = 0; lane < count; ++lane) {
      u32* const order = orders + lane * stride;
      u32* const keys = &lists_[(first + lane) * stride];
      order_neighbours(order, keys);
      // One permutation's positions are scattered within the cache, where a batch's would not fit.
      Position* positions = &own_positions_[(first + lane) * stride];
#pragma GCC unroll 4
      for (std::size_t position = 0; position < genes; ++position)
        positions[order[position] & mask] = position;
      typical_ =
          float(std::max({magnitude_of_key(keys[order[genes / 8] & mask]),
                          magnitude_of_key(keys[order[genes - 1 - genes / 8] & mask]), 1e-30}));
      if (sets_.has_fixed_weights()) continue;
      for (std::size_t position = 0; position < genes; ++position)
        order[position] = keys[order[position] & mask];
      std::copy_n(order, genes, keys);
    }
  }

  /// Each step is correctly rounded, so a coarse key never falls as the key rises.
  HWY_INLINE void pack(const u32* HWY_RESTRICT keys, u32* HWY_RESTRICT packed) const {
    const u32 bits = gene_bits_;
    const u32 last = UINT32_MAX >> bits;
    const float typical = typical_;
    const auto half = float(last >> 1);
    for (u32 gene = 0, end = genes_; gene < end; ++gene) {
      const u32 below_zero = 0U - (keys[gene] >> 31);
      const float size = float_of_bits((keys[gene] ^ ~below_zero) & 0x7fffffffU);
      packed[gene] =
          (u32(i32(typical / (size + typical) * half)) ^ (below_zero & last)) << bits | gene;
    }
    std::fill(packed + genes_, packed + ranked_.size(), UINT32_MAX);
  }

  /// Sorts the genes that share a coarse key by their whole ones.
  HWY_INLINE void order_neighbours(u32* order, const u32* keys) const {
    const u32 mask = (1U << gene_bits_) - 1;
    const auto comes_first = [=](u32 a, u32 b) {
      return (u64{keys[a & mask]} << 32 | a) < (u64{keys[b & mask]} << 32 | b);
    };
    constexpr hn::CappedTag<i32, 16> tag;
    const auto* const packed = reinterpret_cast<const i32*>(order);
    const auto coarse = hn::Set(tag, i32(~mask));
    for (std::size_t i = 0, genes = genes_; i + 1 < genes;) {
      const auto differences =
          hn::And(hn::Xor(hn::LoadU(tag, packed + i), hn::LoadU(tag, packed + i + 1)), coarse);
      const auto lane = hn::FindFirstTrue(tag, differences == hn::Zero(tag));
      i += lane < 0 ? hn::MaxLanes(tag) : lane;
      if (lane < 0 || i + 1 >= genes) continue;
      std::size_t end = i + 2;
      while (end < genes && (order[end] ^ order[i]) <= mask) ++end;
      if (end > i + 2) {
        if (!std::is_sorted(order + i, order + end, comes_first))
          std::sort(order + i, order + end, comes_first);
      } else {
        const u32 change = comes_first(order[i], order[i + 1]) ? 0 : order[i] ^ order[i + 1];
        order[i] ^= change;
        order[i + 1] ^= change;
      }
      i = end;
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
  u32 gene_bits_;
  float typical_ =
      1;  ///< The size of a key that spreads the coarse ones well. No result depends on it.
  std::vector<PerLane<u32, side>> ranked_;  ///< Packed genes,
  std::vector<u32> orders_;                 ///< and the same as [lane][position].
  std::vector<Position> own_positions_;     ///< [permutation][gene]
  bool mirrors_;
  std::vector<Positions> positions_;
};

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
