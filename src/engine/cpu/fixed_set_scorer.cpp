// Ranks the genes and scores fixed sets. Each SIMD lane holds a permutation: the genes are sorted
// by their keys, and then each set's members by their positions.

#include <algorithm>
#include <utility>
#include <vector>

#include "core/require.hpp"
#include "engine/cost.hpp"
#include "engine/cpu/scorer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/fixed_set_scorer.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include "engine/cpu/lane_sort-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {
namespace {

using Doubles = LaneSort::Doubles;
using Vector = LaneSort::Vector;
using Keys = LaneSort::Keys;
constexpr Doubles doubles;
constexpr LaneSort::Words words;
constexpr u32 lanes = LaneSort::lanes;

// LaneSort takes the bits of positive normal doubles, which this bit makes of any smaller integer.
constexpr u64 normal_bit = u64{1} << 61;
constexpr u32 gene_bits = 29;

// Genes are sorted as (key, gene), and a set's hits as (position, weight).
HWY_INLINE u64 pack_gene(u64 key, u64 gene) { return normal_bit | key << gene_bits | gene; }
HWY_INLINE u32 key_of(u64 packed) { return packed >> gene_bits; }
HWY_INLINE u32 gene_of(u64 packed) { return packed % (1U << gene_bits); }
HWY_INLINE u64 pack_hit(u64 position, u32 weight) { return normal_bit | position << 32 | weight; }

/// 2^52 more than each of some integers below it. Only AVX-512 can convert them directly; this
/// takes one instruction anywhere, and the callers subtract the 2^52 along with something else.
HWY_INLINE Vector plus_two_pow_52(hn::Vec<LaneSort::Words> integers) {
  return hn::Or(hn::BitCast(doubles, integers), hn::Set(doubles, 0x1p52));
}

class FixedSetScorer final : public CpuScorer {
 public:
  FixedSetScorer(const Problem& problem, const FixedSets& sets, std::unique_ptr<CpuKeys> key_stage)
      : sets_(sets),
        key_stage_(std::move(key_stage)),
        genes_(problem.genes),
        // Off the powers of two, which collide in the cache.
        key_stride_(round_up(genes_, PANEL) + 16),
        // Counting is cheaper in long batches, but a stop must not wait long for one.
        batch_(CpuKeys::batch * (core_seconds_per_permutation(problem) < 1.2e-3 ? 4 : 1)),
        // A short batch's idle lanes are ranked too, so they must hold the keys of numbers.
        keys_(CpuKeys::batch * key_stride_, KEY_OF_ZERO),
        sorted_(round_up(genes_, LaneSort::block)),
        hits_(genes_) {
    PERMSEA_REQUIRE(genes_ < 1U << gene_bits);
    PERMSEA_REQUIRE(!sets.has_fixed_weights() || sets.weights.size() == genes_);
  }

  [[nodiscard]] u32 batch() const override { return batch_; }

  void score(const Problem& problem, Range range, i32* scores, std::size_t stride) override {
    for (u64 begin = range.begin; begin < range.end; begin += CpuKeys::batch) {
      const u32 count = std::min<u64>(CpuKeys::batch, range.end - begin);
      key_stage_->write(problem, {begin, begin + count}, keys_.data(), key_stride_);
      for (u32 first = 0; first < count; first += lanes) {
        rank(&keys_[first * key_stride_]);
        score_sets(problem, std::min(lanes, count - first), scores + (begin - range.begin) + first,
                   stride);
      }
    }
  }

 private:
  /// Fills hits_ from keys[lane][gene].
  void rank(const u32* keys) {
    Keys* sorted = sorted_.data();
    const std::size_t genes = genes_;
    const std::size_t stride = key_stride_;
    for (std::size_t gene = 0; gene < genes; ++gene) {
      for (u32 lane = 0; lane < lanes; ++lane)
        sorted[gene].lane[lane] = pack_gene(keys[lane * stride + gene], gene);
    }
    LaneSort::sort(sorted, genes);
    if (sets_.has_fixed_weights()) return place_with_fixed_weights();
    // The usual exponent gets a loop of its own, without branches.
    sets_.exponent == 1 ? place_with_own_weights(1) : place_with_own_weights(sets_.exponent);
  }

  void place_with_fixed_weights() {
    const Keys* sorted = sorted_.data();
    Keys* hits = hits_.data();
    for (u64 position = 0, genes = genes_; position < genes; ++position) {
      const u64 hit = pack_hit(position, sets_.weights[position]);
      for (u32 lane = 0; lane < lanes; ++lane)
        hits[gene_of(sorted[position].lane[lane])].lane[lane] = hit;
    }
  }

  HWY_INLINE void place_with_own_weights(double exponent) {
    const Keys* sorted = sorted_.data();
    Keys* hits = hits_.data();
    const u64 genes = genes_;
    const double full = sets_.full_weight;
    double largest[lanes];
    for (u32 lane = 0; lane < lanes; ++lane)
      largest[lane] =
          largest_magnitude(key_of(sorted[0].lane[lane]), key_of(sorted[genes - 1].lane[lane]));
    for (u64 position = 0; position < genes; ++position) {
      const Keys& ranked = sorted[position];
      Keys hit;
      // Left rolled, for the compiler to vectorise.
#pragma GCC unroll 1
      for (u32 lane = 0; lane < lanes; ++lane) {
        hit.lane[lane] = pack_hit(
            position, weight_of_key(key_of(ranked.lane[lane]), largest[lane], exponent, full));
      }
      for (u32 lane = 0; lane < lanes; ++lane)
        hits[gene_of(ranked.lane[lane])].lane[lane] = hit.lane[lane];
    }
  }

  /// As score_of_hits(), for the first `count` lanes. Every step is exact, so it may be fused.
  void score_sets(const Problem& problem, u32 count, i32* scores, std::size_t stride) {
    const u32* member = sets_.members.data();
    const auto weight_bits = hn::Set(words, UINT32_MAX);
    const Vector bias = hn::Set(doubles, 0x1p52);
    const Vector one = hn::Set(doubles, 1);
    const u32 alternative = u32(problem.alternative);
    Keys* sorted = sorted_.data();
    const Keys* hits = hits_.data();
    for (const u32 size : problem.sizes) {
      auto sum = hn::Zero(words);
      for (u32 i = 0; i < size; ++i) {
        const auto hit = hn::Load(words, hits[*member++].lane);
        sum += hit & weight_bits;
        hn::Store(hit, words, sorted[i].lane);
      }
      LaneSort::sort(sorted, size);

      // A set that weighs nothing takes weights of one, by a bias that is one less.
      const auto weightless = plus_two_pow_52(sum) == bias;
      const Vector total =
          hn::IfThenElse(weightless, hn::Set(doubles, size), plus_two_pow_52(sum) - bias);
      const Vector weight_bias = hn::IfThenElse(weightless, bias - one, bias);
      const double miss_count = double(genes_) - size;
      const Vector misses = hn::Set(doubles, miss_count);
      // It grows by one with each hit, so that a position less it is the number of misses so far.
      Vector position_bias = hn::Set(doubles, 0x1p52 + double(normal_bit >> 32));
      Vector gained = hn::Zero(doubles);
      Vector highest = gained;
      Vector lowest = gained;
      for (u32 i = 0; i < size; ++i, position_bias += one) {
        const auto hit = hn::Load(words, sorted[i].lane);
        const Vector missed = plus_two_pow_52(hn::ShiftRight<32>(hit)) - position_bias;
        lowest = hn::Min(lowest, hn::NegMulAdd(missed, total, gained));
        gained = hn::MulAdd(plus_two_pow_52(hit & weight_bits) - weight_bias, misses, gained);
        highest = hn::Max(highest, hn::NegMulAdd(missed, total, gained));
      }

      alignas(64) double highests[lanes], lowests[lanes], totals[lanes];
      hn::Store(highest, doubles, highests);
      hn::Store(lowest, doubles, lowests);
      hn::Store(total, doubles, totals);
      i32 own[lanes];
#pragma GCC unroll 1
      for (u32 lane = 0; lane < lanes; ++lane) {
        own[lane] =
            score_of_extremes(highests[lane], lowests[lane], totals[lane], miss_count, alternative);
      }
      // A copy of known length is one store.
      count == lanes ? std::copy_n(own, lanes, scores) : std::copy_n(own, count, scores);
      scores += stride;
    }
  }

  const FixedSets& sets_;
  std::unique_ptr<CpuKeys> key_stage_;
  std::size_t genes_;
  std::size_t key_stride_;
  u32 batch_;
  std::vector<u32> keys_;     ///< [permutation][gene]
  std::vector<Keys> sorted_;  ///< The genes, and then each set's hits.
  std::vector<Keys> hits_;    ///< By gene.
};

}  // namespace

// Highway's dispatch copies its arguments, so `keys` comes by reference.
CpuScorer* new_fixed_set_scorer(const Problem& problem, const FixedSets& sets,
                                std::unique_ptr<CpuKeys>& keys) {
  return new FixedSetScorer(problem, sets, std::move(keys));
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
