// The random sets of one permutation: the first k genes of one ordered sample, for each size k.
// Included once for each of Highway's targets.

#if defined(PERMSEA_NESTED_SETS) == defined(HWY_TARGET_TOGGLE)
#ifdef PERMSEA_NESTED_SETS
#undef PERMSEA_NESTED_SETS
#else
#define PERMSEA_NESTED_SETS
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "core/problem.hpp"
#include "engine/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {

/// Vectors that walk side by side, so that one step need not wait for the last.
constexpr std::size_t tier_vectors = 2;
constexpr std::size_t tier_rows = tier_vectors * lanes;

/// Sets of neighbouring sizes, which take a SIMD lane each.
struct Tier {
  u32 row;      ///< Its first.
  u32 largest;  ///< The size of that row.
  u32 common;   ///< All its sets hold this many hits, and no smaller tier has more.
};

/// What some positions of the list add to a running sum.
struct alignas(16) Steps {
  double weight;
  double misses;
};

struct alignas(32) Hit {
  Steps steps;  ///< Its weight, and one miss fewer.
  double position;
  /// For each row, 1 if its set holds the hit and otherwise 0. Multiplying by that takes one
  /// instruction, and on AVX2 a comparison and a blend take two.
  const double* is_member;
};

/// Rows run from the largest size down, and the last is repeated to fill its tier.
class NestedSets {
 public:
  explicit NestedSets(const Problem& problem)
      : genes(problem.genes),
        sizes(round_up(problem.rows(), tier_rows), problem.sizes.front()),
        totals(sizes.size()),
        drawn(problem.sizes.back()),
        hits(drawn.size()),
        taken_(ceil_div(genes, 64)),
        taken_before_(taken_.size()),
        running_total_(drawn.size()),
        sorted_(drawn.size() + pick_lanes),
        picked_(sorted_.size()) {
    std::copy(problem.sizes.rbegin(), problem.sizes.rend(), sizes.begin());
    const std::size_t rows = sizes.size();
    for (u32 row = rows, common = sizes.back(); row > 0; row -= tier_rows) {
      tiers.push_back({u32(row - tier_rows), sizes[row - tier_rows], common});
      common = tiers.back().largest;
    }
    flags_.resize(4 * rows, 1.0);
    std::fill_n(&flags_[rows], 2 * rows, 0.0);
    for (std::size_t order = 0, holders = rows; order < hits.size(); ++order) {
      while (sizes[holders - 1] <= order) --holders;
      hits[order] = {{0, -1}, 0, &flags_[rows - holders]};
    }
  }

  NestedSets(const NestedSets&) = delete;  // hits point into flags_
  NestedSets& operator=(const NestedSets&) = delete;

  /// The sample is the first distinct draws of the permutation's stream. Its weights are fetched
  /// here, where other work hides the wait for them.
  HWY_NOINLINE void draw(u64 seed, u64 permutation, const double* weights) {
    std::fill(taken_.begin(), taken_.end(), 0);
    const u32 bound = genes;
    u64* taken = taken_.data();
    u32* next = drawn.data();
    Hit* hit = hits.data();
    const u32* const end = next + drawn.size();
    for (u32 first = 0;; first += blocks_at_once) {
      alignas(64) u64 words[4][blocks_at_once];
      random_blocks(seed, first, permutation, words);
      for (u32 b = 0; b < blocks_at_once; ++b) {
#pragma GCC unroll 4
        for (const auto& word : words) {
          const u32 gene = bounded_draw(u32(word[b]), bound);
          if (gene == NO_DRAW || (taken[gene / 64] >> gene % 64 & 1) != 0) continue;
          taken[gene / 64] |= u64{1} << gene % 64;
          hit++->steps.weight = weights[gene];
          *next++ = gene;
          if (next == end) return;
        }
      }
    }
  }

  /// Completes `hits` and `totals`, and prepares pick(). A gene's place in the order of the list is
  /// the number of bits set before its own.
  HWY_NOINLINE void sort() {
    const u64* taken = taken_.data();
    u32* taken_before = taken_before_.data();
    u32 before = 0;
#pragma GCC unroll 4
    for (std::size_t word = 0; word < taken_.size(); ++word) {
      taken_before[word] = before;
      before += std::popcount(taken[word]);
    }
    i32* sorted = sorted_.data();
    Hit* hit = hits.data();
    double* running_total = running_total_.data();
    double total = 0;
    i32 order = 0;
#pragma GCC unroll 4
    for (const std::size_t gene : drawn) {
      const u64 earlier = taken[gene / 64] & ((u64{1} << gene % 64) - 1);
      sorted[taken_before[gene / 64] + std::popcount(earlier)] = order++;
      hit->position = i32(gene);
      *running_total++ = total += hit++->steps.weight;
    }
#pragma GCC unroll 4
    for (std::size_t row = 0; row < sizes.size(); ++row)
      totals[row] = running_total_[std::size_t{sizes[row]} - 1];
  }

  /// Where `hits` has those of the tier's largest set, in the order of the list, from position
  /// `begin` to `end`. Each is a multiple of 64 or past the list. Valid until the next call.
  HWY_INLINE std::span<const i32> pick(const Tier& tier, u32 begin, u32 end) {
    const auto place_of = [&](u32 position) {
      return &sorted_[position < genes ? taken_before_[position / 64] : drawn.size()];
    };
    return pick_among(tier, {place_of(begin), place_of(end)});
  }

  /// The same among `candidates`, which may be those last picked for a larger tier.
  HWY_INLINE std::span<const i32> pick_among(const Tier& tier, std::span<const i32> candidates) {
    const i32* sorted = candidates.data();
    const i32* const last = sorted + candidates.size();
    const auto held = hn::Set(Orders(), i32(tier.largest));
    i32* const first = picked_.data();
    i32* picked = first;
    // Highway 1.0's CompressStore copies its table at every call.
    const auto compress = [&](std::size_t valid) HWY_ATTR {
      const auto orders = hn::LoadU(Orders(), sorted);
      std::uint8_t bytes[8];
      hn::StoreMaskBits(Orders(), orders < held, bytes);
      const std::size_t bits = bytes[0];
      const auto from = hn::SetTableIndices(Orders(), set_bits[bits].data());
      hn::StoreU(hn::TableLookupLanes(orders, from), Orders(), picked);
      picked += std::popcount(bits & valid);
    };
    for (; sorted + pick_lanes < last; sorted += pick_lanes) compress(0xff);
    compress((1U << (last - sorted)) - 1);
    return {first, picked};
  }

  [[nodiscard]] HWY_INLINE Vector sizes_from(std::size_t row) const {
    return load_as_doubles(reinterpret_cast<const i32*>(&sizes[row]));
  }

  /// What to add to Hit::is_member for its opposite.
  [[nodiscard]] std::size_t to_is_absent() const { return 2 * sizes.size(); }

  u32 genes;
  std::vector<Tier> tiers;     ///< From the smallest up.
  std::vector<u32> sizes;      ///< By row.
  std::vector<double> totals;  ///< By row, summed in the order of the draws.
  std::vector<u32> drawn;      ///< Positions, in the order of the draws.
  std::vector<Hit> hits;       ///< In that order too.

 private:
  static constexpr u32 blocks_at_once = 32;
  using Orders = hn::CappedTag<i32, 8>;
  static constexpr u32 pick_lanes = hn::MaxLanes(Orders());
  /// For each mask, the lanes that it chooses.
  alignas(64) static constexpr auto set_bits = [] {
    std::array<std::array<i32, pick_lanes>, 1U << pick_lanes> table = {};
    for (u32 bits = 0; bits < table.size(); ++bits) {
      for (u32 bit = 0, count = 0; bit < pick_lanes; ++bit) {
        if ((bits >> bit & 1) != 0) table[bits][count++] = bit;
      }
    }
    return table;
  }();

  /// philox() for the blocks from `first` on, with each word in the low half of a 64-bit lane. The
  /// compiler would keep them in 32-bit lanes, and spend more time on shuffles than on products.
  static HWY_INLINE void random_blocks(u64 seed, u32 first, u64 permutation,
                                       u64 (&words)[4][blocks_at_once]) {
    constexpr hn::CappedTag<u64, 8> wide;
    constexpr hn::CappedTag<u32, 16> narrow;
    constexpr u32 wide_lanes = hn::MaxLanes(wide);
    constexpr u32 vectors = 2;  // side by side, so that one step need not wait for the last
    for (u32 block = 0; block < blocks_at_once; block += vectors * wide_lanes) {
      hn::Vec<decltype(wide)> x[vectors][4];
      for (u32 v = 0; v < vectors; ++v) {
        x[v][0] = hn::Set(wide, first + block + v * wide_lanes) + hn::Iota(wide, 0);
        x[v][1] = hn::Set(wide, FOR_GENE_SETS);
        x[v][2] = hn::Set(wide, permutation);
        x[v][3] = hn::Set(wide, permutation >> 32);
      }
#pragma GCC unroll 10
      for (u32 step = 0; step < 10; ++step) {
        const auto key_low = hn::Set(wide, u32(seed) + step * 0x9E3779B9U);
        const auto key_high = hn::Set(wide, u32(seed >> 32) + step * 0xBB67AE85U);
        for (auto& word : x) {
          const auto a = hn::MulEven(hn::BitCast(narrow, word[0]), hn::Set(narrow, 0xD2511F53U));
          const auto b = hn::MulEven(hn::BitCast(narrow, word[2]), hn::Set(narrow, 0xCD9E8D57U));
          word[0] = hn::ShiftRight<32>(b) ^ (word[1] ^ key_low);
          word[1] = b;
          word[2] = hn::ShiftRight<32>(a) ^ (word[3] ^ key_high);
          word[3] = a;
        }
      }
      for (u32 v = 0; v < vectors; ++v) {
        for (u32 w = 0; w < 4; ++w) hn::Store(x[v][w], wide, words[w] + block + v * wide_lanes);
      }
    }
  }

  std::vector<u64> taken_;  ///< A bit for each gene.
  std::vector<u32> taken_before_;
  std::vector<double> running_total_;
  std::vector<i32> sorted_, picked_;  ///< Indices of `hits`.
  /// Runs of ones, zeros, zeros and ones, each as long as the rows. Hit::is_member points here.
  std::vector<double> flags_;
};

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
