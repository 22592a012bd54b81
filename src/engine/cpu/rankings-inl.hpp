// Finds the positions of the sets' genes under a batch of permutations. Included once for each of
// Highway's targets.
//
// The keys are dealt into buckets by counting. A gene's position is then the start of its bucket,
// plus the keys there that come before its own. So only the sets' genes cost a comparison.

#if defined(PERMSEA_RANKINGS) == defined(HWY_TARGET_TOGGLE)
#ifdef PERMSEA_RANKINGS
#undef PERMSEA_RANKINGS
#else
#define PERMSEA_RANKINGS
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "core/require.hpp"
#include "engine/cpu/lanes-inl.hpp"
#include "engine/cpu/scorer.hpp"

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {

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
        mirrors_(sets.has_mirrored(genes)),
        row_of_gene_(genes),
        buckets_(genes),
        slots_(genes),
        starts_(std::bit_ceil(std::max(genes / std::max(window / 4, 1U), 64U)) + 1),
        dealt_(genes + window, INT32_MAX) {
    PERMSEA_REQUIRE(genes < 1U << 22);  // A float must tell the buckets apart.
    PERMSEA_REQUIRE(!sets.has_fixed_weights() || sets.weights.size() == genes_);
    fixed_weights_.push_back(0);
    // A mirrored position may be any gene's, and has that gene's weight.
    std::vector<bool> is_wanted(genes, mirrors_ && !sets.has_fixed_weights());
    for (const u32 member : sets.members) is_wanted[member % genes] = true;
    for (u32 gene = 0; gene < genes; ++gene) {
      row_of_gene_[gene] = wanted_.size();
      if (is_wanted[gene]) wanted_.push_back(gene);
    }
    own_stride_ = round_up(wanted_.size() + 1, 32) | 32;
    own_positions_.assign(CpuKeys::batch * own_stride_, genes);
    positions_.resize(round_up(wanted_.size() + 1, 8) + (mirrors_ ? wanted_.size() : 0));
  }

  void rank(const Problem& problem, Range range) {
    key_stage_->write(problem, range, lists_.data(), stride_);
    for (u32 p = 0; p < range.size(); ++p) {
      u32* const keys = &lists_[p * stride_];
      Position* const positions = &own_positions_[p * own_stride_];
      deal(keys);
      place(keys, positions);
      if (sets_.has_fixed_weights()) continue;
      // The usual exponent gets a loop of its own, without branches.
      sets_.exponent == 1 ? weigh(keys, positions, 1) : weigh(keys, positions, sets_.exponent);
    }
    gather_positions();
  }

  /// By row.
  [[nodiscard]] const Positions* positions() const { return positions_.data(); }
  [[nodiscard]] u32 row_of(u32 member) const {
    return member < genes_ ? row_of_gene_[member] : padding() + 1 + row_of_gene_[member - genes_];
  }
  /// A row whose position is past the last, and weighs nothing.
  [[nodiscard]] u32 padding() const { return wanted_.size(); }

  /// By position. Only those of the sets' genes are sure to be right.
  [[nodiscard]] const u32* weights(u32 permutation) const {
    return sets_.has_fixed_weights() ? fixed_weights_.data() : &lists_[permutation * stride_];
  }

 private:
  using Window = hn::CappedTag<i32, 16>;
  static constexpr u32 window = hn::MaxLanes(Window());
  /// A fuller bucket is sorted once, and not searched for each of its genes.
  static constexpr u32 most_searched = 64;

  /// Keys are compared as signed numbers, which every target can do.
  static HWY_INLINE i32 as_signed(u32 key) { return i32(key ^ 0x80000000U); }
  static HWY_INLINE u32 as_key(i32 number) { return u32(number) ^ 0x80000000U; }

  /// Each step is correctly rounded, so the bucket never falls as the key rises. Keys of one sign
  /// are mostly squares, whose roots are spread more evenly.
  template <bool one_signed>
  HWY_INLINE void choose_buckets(const u32* HWY_RESTRICT keys,
                                 Position* HWY_RESTRICT buckets) const {
    const u32 last = starts_.size() - 2;
    const float typical = one_signed ? std::sqrt(typical_) : typical_;
    const auto span = float(one_signed ? last : last >> 1);
    for (std::size_t gene = 0, end = genes_; gene < end; ++gene) {
      const u32 below_zero = 0U - (keys[gene] >> 31);
      const float size = float_of_bits((keys[gene] ^ ~below_zero) & 0x7fffffffU);
      const auto bucket =
          u32(i32(typical / ((one_signed ? std::sqrt(size) : size) + typical) * span));
      buckets[gene] = one_signed ? bucket | (below_zero & last) : bucket ^ (below_zero & last);
    }
  }

  /// A word at a time: multiplying by ones adds each of its counts to those that follow.
  static HWY_INLINE void sizes_to_starts(Position* counts, std::size_t size) {
    static_assert(std::endian::native == std::endian::little);
    constexpr int bits = 8 * sizeof(Position);
    constexpr u64 ones = UINT64_MAX / (UINT64_MAX >> (64 - bits));
    u64 earlier = 0;
    for (Position *word = counts, *end = counts + size; word != end; word += 64 / bits) {
      u64 sizes = 0;
      hwy::CopyBytes<sizeof(u64)>(word, &sizes);
      const u64 through = sizes * ones;
      const u64 starts = (through << bits) + earlier * ones;
      hwy::CopyBytes<sizeof(u64)>(&starts, word);
      earlier += through >> (64 - bits);
    }
  }

  /// Fills dealt_ with the keys by bucket, and within one by gene.
  HWY_NOINLINE void deal(const u32* HWY_RESTRICT keys) {
    const std::size_t genes = genes_;
    Position* HWY_RESTRICT const buckets = buckets_.data();
    Position* HWY_RESTRICT const slots = slots_.data();
    Position* HWY_RESTRICT const starts = starts_.data();
    i32* HWY_RESTRICT const dealt = dealt_.data();
    const u32 last = starts_.size() - 2;
    is_one_signed_ ? choose_buckets<true>(keys, buckets) : choose_buckets<false>(keys, buckets);
    std::fill_n(starts, last + 2, 0);
#pragma GCC unroll 4
    for (std::size_t gene = 0; gene < genes; ++gene) slots[gene] = starts[buckets[gene]]++;
    Position fullest = 0;
    for (std::size_t bucket = 0; bucket <= last; ++bucket)
      fullest = std::max(fullest, starts[bucket]);
    sizes_to_starts(starts, last + 1);
    starts[last + 1] = genes;
#pragma GCC unroll 4
    for (std::size_t gene = 0; gene < genes; ++gene)
      dealt[std::size_t(starts[buckets[gene]]) + slots[gene]] = as_signed(keys[gene]);
    for (std::size_t bucket = 0; fullest > Position{most_searched} && bucket <= last; ++bucket) {
      if (u32(starts[bucket + 1] - starts[bucket]) > most_searched)
        sort_bucket(starts[bucket], starts[bucket + 1]);
    }
    typical_ = float(std::max({magnitude_of_key(as_key(dealt[genes / 8])),
                               magnitude_of_key(as_key(dealt[genes - 1 - genes / 8])), 1e-30}));
    is_one_signed_ = dealt[genes - 1] < 0;
  }

  /// Fills that stretch of sorted_places_. Such a bucket is mostly one tie, which is in order.
  void sort_bucket(u32 start, u32 end) {
    sorted_places_.resize(genes_);
    const i32 tie = dealt_[(start + end) / 2];
    others_.clear();
    u32 next = start;
    for (u32 i = start; i < end; ++i) {
      if (dealt_[i] != tie) others_.emplace_back(dealt_[i], i);
      next += dealt_[i] < tie ? 1 : 0;
    }
    for (u32 i = start; i < end; ++i) {
      if (dealt_[i] == tie) sorted_places_[i] = next++;
    }
    std::ranges::sort(others_);
    for (const auto& [key, i] : others_) sorted_places_[i] = key < tie ? start++ : next++;
  }

  HWY_NOINLINE void place(const u32* HWY_RESTRICT keys, Position* HWY_RESTRICT positions) const {
    const Window tag;
    const Position* const buckets = buckets_.data();
    const Position* const slots = slots_.data();
    const Position* const starts = starts_.data();
    const i32* const dealt = dealt_.data();
    const auto steps = hn::Iota(tag, 0);
    for (const u32 gene : wanted_) {
      const u32 start = starts[buckets[gene]];
      const u32 size = starts[buckets[gene] + 1] - start;
      const i32 slot = slots[gene];
      const auto key = hn::Set(tag, as_signed(keys[gene]));
      // An equal key comes first if it was dealt first. Those of later buckets are all greater.
      const auto earlier = [&](u32 skipped) -> u32 {
        const auto bound = key - hn::VecFromMask(tag, steps < hn::Set(tag, slot - i32(skipped)));
        return hn::CountTrue(tag, hn::LoadU(tag, dealt + start + skipped) < bound);
      };
      u32 position = start + earlier(0);
      if (HWY_UNLIKELY(size > window)) {
        if (size > most_searched) position = sorted_places_[start + slot];
        for (u32 done = window; size <= most_searched && done < size; done += window)
          position += earlier(done);
      }
      *positions++ = position;
    }
  }

  HWY_NOINLINE void gather_positions() {
    const std::size_t rows = wanted_.size();
    const std::size_t stride = own_stride_;
    const Position* from = own_positions_.data();
    Positions* to = positions_.data();
    for (std::size_t row = 0, end = round_up(rows + 1, 8); row < end; row += 8) {
      for (std::size_t p = 0; p < CpuKeys::batch; p += 8)
        transpose_square(from + p * stride + row, stride, to[row].lane + p, CpuKeys::batch);
    }
    const Position last = genes_ - 1;
    for (std::size_t row = 0, end = mirrors_ ? rows : 0; row < end; ++row) {
      Positions mirrored;
      for (std::size_t p = 0; p < CpuKeys::batch; ++p) mirrored.lane[p] = last - to[row].lane[p];
      to[end + 1 + row] = mirrored;
    }
  }

  /// Turns `list` from keys by gene into weights by position.
  HWY_INLINE void weigh(u32* HWY_RESTRICT list, const Position* positions, double exponent) {
    const std::size_t genes = genes_;
    i32* HWY_RESTRICT const sorted = dealt_.data();
    u32 first = UINT32_MAX;
    u32 last = 0;
    for (std::size_t gene = 0; gene < genes; ++gene) {
      first = std::min(first, list[gene]);
      last = std::max(last, list[gene]);
    }
    for (const u32 gene : wanted_) sorted[*positions++] = as_signed(list[gene]);
    const double largest = largest_magnitude(first, last);
    const double full = sets_.full_weight;
    for (std::size_t position = 0; position < genes; ++position)
      list[position] = weight_of_key(as_key(sorted[position]), largest, exponent, full);
    list[genes] = 0;
  }

  const FixedSets& sets_;
  std::unique_ptr<CpuKeys> key_stage_;
  std::size_t genes_;
  std::size_t stride_;
  std::vector<u32> lists_;  ///< For each permutation its keys by gene, and then its weights.
  std::vector<u32> fixed_weights_;
  bool mirrors_;
  std::vector<u32> wanted_;  ///< The genes that have a row.
  std::vector<u32> row_of_gene_;

  // What the last permutation suggests for filling the buckets evenly. No result depends on these.
  float typical_ = 1;
  bool is_one_signed_ = false;

  // Of one permutation.
  std::vector<Position> buckets_;  ///< By gene,
  std::vector<Position> slots_;    ///< and how many were dealt there before it.
  std::vector<Position> starts_;   ///< By bucket, with the end of the last.
  std::vector<i32> dealt_;
  std::vector<Position> sorted_places_;  ///< The position of each of those in a full bucket.
  std::vector<std::pair<i32, u32>> others_;

  std::size_t own_stride_;
  std::vector<Position> own_positions_;  ///< [permutation][row]
  std::vector<Positions> positions_;     ///< The wanted genes, the padding, and any mirrored.
};

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
