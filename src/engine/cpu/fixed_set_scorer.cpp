// Ranks the genes and scores fixed sets. Each SIMD lane holds a permutation: the genes are sorted
// by their keys, and then each set's hits. A hit's position and weight are kept apart as narrow
// integers, which sort in three eighths of the instructions that one 64-bit word would take on
// AVX2.

#include <algorithm>
#include <cstdlib>
#include <numeric>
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

using Doubles = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Doubles>;
constexpr Doubles doubles;
constexpr u32 lanes = hn::MaxLanes(doubles);
constexpr u32 width = CpuKeys::batch;  ///< Permutations that are scored side by side.

// A gene is sorted as (key, gene), in the bits of a double, since AVX2 has no minimum of 64-bit
// integers. `normal_bit` makes the double a positive normal number.
constexpr u64 normal_bit = u64{1} << 61;
constexpr u32 gene_bits = 29;

HWY_INLINE double pack_gene(u64 key, u64 gene) {
  return double_of_bits(normal_bit | key << gene_bits | gene);
}
HWY_INLINE u32 key_of(double packed) { return bits_of_double(packed) >> gene_bits; }
HWY_INLINE u32 gene_of(double packed) { return bits_of_double(packed) % (1U << gene_bits); }

HWY_INLINE Vector load_as_doubles(const i32* values) {
  return hn::PromoteTo(doubles, hn::Load(hn::Rebind<i32, Doubles>(), values));
}
HWY_INLINE Vector load_as_doubles(const u16* values) {
  const auto narrow = hn::Load(hn::Rebind<u16, Doubles>(), values);
  return hn::PromoteTo(doubles, hn::PromoteTo(hn::Rebind<i32, Doubles>(), narrow));
}

/// The running sums of one set under `lanes` permutations, as in score_of_hits(). Every step is
/// exact, so it may be fused.
struct Walks {
  HWY_INLINE Walks(const double* totals, const double* added_backs)
      : total(hn::Load(doubles, totals)),
        added_back(hn::Load(doubles, added_backs)),
        gained(hn::Zero(doubles)),
        lowest(gained),
        highest(total) {}

  template <class Position>
  HWY_INLINE void step(const i32* weights, const Position* positions, Vector misses) {
    const Vector position = load_as_doubles(positions);
    lowest = hn::Min(lowest, hn::NegMulAdd(position, total, gained));
    gained += hn::MulAdd(load_as_doubles(weights), misses, added_back);
    highest = hn::Max(highest, hn::NegMulAdd(position, total, gained));
  }

  HWY_INLINE void store(double* highests, double* lowests) const {
    hn::Store(highest - total, doubles, highests);
    hn::Store(lowest, doubles, lowests);
  }

  Vector total, added_back, gained, lowest, highest;
};

/// How a set's weights come to be in the order of its positions.
enum class WeightSource {
  /// With a minus sign where the metric is positive, the weights ascend along the list. So they can
  /// be sorted apart from the positions, and both as narrow integers.
  sorted,
  /// A general power may be rounded out of order, so the weights are looked up by position.
  own_table,
  /// The same, in the one table that serves every permutation.
  fixed_table
};

WeightSource weight_source_of(const FixedSets& sets) {
  if (sets.has_fixed_weights()) return WeightSource::fixed_table;
  const bool in_order = sets.exponent == 0 || sets.exponent == 1 || sets.exponent == 2;
  return in_order ? WeightSource::sorted : WeightSource::own_table;
}

/// `Position` is u16 if that can number the genes, and otherwise i32.
template <class Position>
class FixedSetScorer final : public CpuScorer {
 public:
  FixedSetScorer(const Problem& problem, const FixedSets& sets, std::unique_ptr<CpuKeys> key_stage)
      : sets_(sets),
        key_stage_(std::move(key_stage)),
        source_(weight_source_of(sets)),
        genes_(problem.genes),
        // Off the powers of two, which collide in the cache.
        key_stride_(round_up(genes_, PANEL) + 16),
        // Counting is cheaper in long batches, but a stop must not wait long for one.
        batch_(width * (core_seconds_per_permutation(problem) < 1.2e-3 ? 4 : 1)),
        // A short batch's idle lanes are ranked too, so they must hold the keys of numbers.
        keys_(width * key_stride_, KEY_OF_ZERO),
        ranked_(round_up(genes_, sort_block), last_row<double, lanes>()),
        positions_(genes_ + 1, last_row<Position, width>()),
        weights_(source_ == WeightSource::fixed_table ? 0 : genes_ + 1, last_row<i32, width>()),
        hit_positions_(round_up<std::size_t>(std::ranges::max(problem.sizes), sort_block)),
        hit_weights_(hit_positions_.size()) {
    PERMSEA_REQUIRE(genes_ < 1U << gene_bits);
    PERMSEA_REQUIRE(!sets.has_fixed_weights() || sets.weights.size() == genes_);
    lay_out_members(problem.sizes);
  }

  [[nodiscard]] u32 batch() const override { return batch_; }

  void score(const Problem& problem, Range range, i32* scores, std::size_t stride) override {
    for (u64 begin = range.begin; begin < range.end; begin += width) {
      const u32 count = std::min<u64>(width, range.end - begin);
      key_stage_->write(problem, {begin, begin + count}, keys_.data(), key_stride_);
      for (u32 first = 0; first < width; first += lanes) rank(first);
      // The usual exponent gets a loop of its own, without branches.
      if (source_ != WeightSource::fixed_table)
        sets_.exponent == 1 ? weigh(1) : weigh(sets_.exponent);

      const Position* members = members_.data();
      for (const u32 row : rows_by_size_) {
        const u32 size = problem.sizes[row];
        order_hits(members, size);
        members += round_up<std::size_t>(size, sort_block);
        const PerLane<i32, width> own = walk(size, u32(problem.alternative), members);
        i32* target = scores + row * stride + (begin - range.begin);
        // A copy of known length is one store.
        count == width ? std::copy_n(own.lane, width, target)
                       : std::copy_n(own.lane, count, target);
      }
    }
  }

 private:
  /// Sets of one size take the same branches through the sorting network, so they go together. Each
  /// is padded to whole blocks with a gene past the last, whose rows sort after all others.
  void lay_out_members(const std::vector<u32>& sizes) {
    std::vector<std::size_t> starts(sizes.size());
    std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), std::size_t{0});
    rows_by_size_.resize(sizes.size());
    std::iota(rows_by_size_.begin(), rows_by_size_.end(), 0);
    std::ranges::stable_sort(rows_by_size_, {}, [&](u32 row) { return sizes[row]; });
    for (const u32 row : rows_by_size_) {
      const auto first = sets_.members.begin() + starts[row];
      members_.insert(members_.end(), first, first + sizes[row]);
      members_.resize(round_up(members_.size(), sort_block), genes_);
    }
    // The walk of the last set looks ahead too.
    members_.resize(members_.size() + hit_positions_.size(), genes_);
  }

  /// Fills positions_ and largest_ for `lanes` permutations, from `first` on.
  HWY_NOINLINE void rank(u32 first) {
    const std::size_t genes = genes_;
    const std::size_t stride = key_stride_;
    const u32* keys = &keys_[first * stride];
    PerLane<double, lanes>* ranked = ranked_.data();
    for (std::size_t gene = 0; gene < genes; ++gene) {
      for (u32 lane = 0; lane < lanes; ++lane)
        ranked[gene].lane[lane] = pack_gene(keys[lane * stride + gene], gene);
    }
    sort_lanes(
        [&](std::size_t i) -> auto& { return ranked[i]; }, ranked_.size(), ranked);
    PerLane<Position, width>* positions = positions_.data();
    for (std::size_t position = 0; position < genes; ++position) {
      for (u32 lane = 0; lane < lanes; ++lane)
        positions[gene_of(ranked[position].lane[lane])].lane[first + lane] = position;
    }
    for (u32 lane = 0; lane < lanes; ++lane) {
      largest_[first + lane] =
          largest_magnitude(key_of(ranked[0].lane[lane]), key_of(ranked[genes - 1].lane[lane]));
    }
  }

  /// Fills weights_.
  HWY_INLINE void weigh(double exponent) {
    const std::size_t stride = key_stride_;
    const double full = sets_.full_weight;
    for (std::size_t gene = 0; gene < genes_; ++gene) {
      u32 keys[width];
      for (u32 lane = 0; lane < width; ++lane) keys[lane] = keys_[lane * stride + gene];
      PerLane<i32, width> weights;
      // Left rolled, for the compiler to vectorise.
#pragma GCC unroll 1
      for (u32 lane = 0; lane < width; ++lane) {
        const i32 weight = weight_of_key(keys[lane], largest_[lane], exponent, full);
        weights.lane[lane] = keys[lane] < KEY_OF_ZERO ? -weight : weight;
      }
      if (source_ == WeightSource::sorted) {
        weights_[gene] = weights;
        continue;
      }
      for (u32 lane = 0; lane < width; ++lane)
        weights_[positions_[gene].lane[lane]].lane[lane] = weights.lane[lane];
    }
  }

  /// Fills hit_positions_ and hit_weights_ for one set, in the order of the list.
  HWY_NOINLINE void order_hits(const Position* members, u32 size) {
    sort_members(positions_.data(), members, size, hit_positions_.data());
    if (source_ == WeightSource::sorted) {
      sort_members(weights_.data(), members, size, hit_weights_.data());
    } else if (source_ == WeightSource::own_table) {
      look_up(size, [own = weights_.data()](u32 at, u32 lane) { return own[at].lane[lane]; });
    } else {
      look_up(size, [fixed = sets_.weights.data()](u32 at, u32) { return fixed[at]; });
    }
  }

  template <class Values>
  static HWY_INLINE void sort_members(const Values* by_gene, const Position* members, u32 size,
                                      Values* hits) {
    sort_lanes([&](std::size_t i) -> const Values& { return by_gene[members[i]]; },
               round_up<std::size_t>(size, sort_block), hits);
  }

  template <class WeightAt>
  HWY_INLINE void look_up(u32 size, WeightAt weight_at) {
    const PerLane<Position, width>* positions = hit_positions_.data();
    PerLane<i32, width>* weights = hit_weights_.data();
    for (u32 i = 0; i < size; ++i) {
      for (u32 lane = 0; lane < width; ++lane)
        weights[i].lane[lane] = weight_at(positions[i].lane[lane], lane);
    }
  }

  /// The scores of the set whose hits were last put in order. `next_members` are the next set's.
  HWY_NOINLINE PerLane<i32, width> walk(u32 size, u32 alternative, const Position* next_members) {
    const PerLane<Position, width>* positions = hit_positions_.data();
    PerLane<i32, width>* weights = hit_weights_.data();
    std::int64_t sums[width] = {};
    for (u32 i = 0; i < size; ++i) {
#pragma GCC unroll 1
      for (u32 lane = 0; lane < width; ++lane) {
        weights[i].lane[lane] = std::abs(weights[i].lane[lane]);
        sums[lane] += weights[i].lane[lane];
      }
    }

    // A set that weighs nothing takes weights of one.
    alignas(64) double totals[width], added_backs[width], highests[width], lowests[width];
    for (u32 lane = 0; lane < width; ++lane) {
      totals[lane] = sums[lane] > 0 ? double(sums[lane]) : size;
      added_backs[lane] = sums[lane] > 0 ? totals[lane] : double(genes_);
    }
    const double miss_count = double(genes_) - size;
    const Vector misses = hn::Set(doubles, miss_count);
    const auto* positions_by_gene = positions_.data();
    const auto* weights_by_gene = source_ == WeightSource::sorted ? weights_.data() : nullptr;
    // Two vectors walk side by side, so that one step need not wait for the last.
    for (u32 low = 0, high = lanes; low < width; low += 2 * lanes, high += 2 * lanes) {
      Walks first(totals + low, added_backs + low);
      Walks second(totals + high, added_backs + high);
      for (u32 i = 0; i < size; ++i) {
        // The tables by gene outgrow the L2 cache. Fetching ahead saves an eighth of the time.
        if (low == 0) PREFETCH(positions_by_gene + next_members[i]);
        if (high + lanes == width && weights_by_gene) PREFETCH(weights_by_gene + next_members[i]);
        first.step(weights[i].lane + low, positions[i].lane + low, misses);
        second.step(weights[i].lane + high, positions[i].lane + high, misses);
      }
      first.store(highests + low, lowests + low);
      second.store(highests + high, lowests + high);
    }

    PerLane<i32, width> scores;
#pragma GCC unroll 1
    for (u32 lane = 0; lane < width; ++lane) {
      scores.lane[lane] =
          score_of_extremes(highests[lane], lowests[lane], totals[lane], miss_count, alternative);
    }
    return scores;
  }

  const FixedSets& sets_;
  std::unique_ptr<CpuKeys> key_stage_;
  std::vector<u32> rows_by_size_;
  std::vector<Position> members_;  ///< The genes of those rows, one row after another.
  WeightSource source_;
  std::size_t genes_;
  std::size_t key_stride_;
  u32 batch_;
  std::vector<u32> keys_;                            ///< [permutation][gene]
  std::vector<PerLane<double, lanes>> ranked_;       ///< Packed genes.
  double largest_[width] = {};                       ///< largest_magnitude() of each permutation.
  std::vector<PerLane<Position, width>> positions_;  ///< By gene.
  std::vector<PerLane<i32, width>> weights_;  ///< With signs. By gene if sorted, else by position.
  std::vector<PerLane<Position, width>> hit_positions_;
  std::vector<PerLane<i32, width>> hit_weights_;
};

}  // namespace

// Highway's dispatch copies its arguments, so `keys` comes by reference.
CpuScorer* new_fixed_set_scorer(const Problem& problem, const FixedSets& sets,
                                std::unique_ptr<CpuKeys>& keys) {
  if (problem.genes < 1U << 16) return new FixedSetScorer<u16>(problem, sets, std::move(keys));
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
