// Sorts a column of keys in every SIMD lane at once, by a bitonic network whose comparators all
// ascend, so that absent keys count as infinite. Keys are the bits of positive normal doubles,
// which every instruction set can compare. Included once for each of Highway's targets.

#if defined(PERMSEA_LANE_SORT) == defined(HWY_TARGET_TOGGLE)
#ifdef PERMSEA_LANE_SORT
#undef PERMSEA_LANE_SORT
#else
#define PERMSEA_LANE_SORT
#endif

#include <hwy/highway.h>

#include <bit>
#include <utility>

#include "core/arithmetic.hpp"
#include "engine/networks.hpp"

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

class LaneSort {
 public:
  using Doubles = hn::CappedTag<double, 8>;
  using Words = hn::RebindToUnsigned<Doubles>;
  using Vector = hn::Vec<Doubles>;
  static constexpr u32 lanes = hn::MaxLanes(Doubles());
  static constexpr std::size_t block = 16;  ///< Keys that are sorted in registers.

  struct alignas(8 * lanes) Keys {
    u64 lane[lanes];
  };

  /// Overwrites what follows the keys, up to a whole number of blocks.
  static void sort(Keys* keys, std::size_t count) {
    const std::size_t padded = round_up(count, block);
    for (std::size_t i = count; i < padded; ++i) store(hn::Set(Doubles(), 1e308), keys + i);
    sort_blocks(keys, padded);
  }

 private:
  static HWY_INLINE Vector load(const Keys* keys) {
    return hn::BitCast(Doubles(), hn::Load(Words(), keys->lane));
  }
  static HWY_INLINE void store(Vector vector, Keys* keys) {
    hn::Store(hn::BitCast(Words(), vector), Words(), keys->lane);
  }

  static HWY_INLINE void order(Vector& low, Vector& high) {
    const Vector least = hn::Min(low, high);
    // The greater is low ^ high ^ least. AVX-512 does that in one instruction, on a unit that
    // cannot compare and would stand idle.
    high = HWY_TARGET <= HWY_AVX3 ? hn::Xor(hn::Xor(low, high), least) : hn::Max(low, high);
    low = least;
  }

  template <std::size_t count, bool merging, std::size_t... step>
  static HWY_INLINE void apply(Vector* held, std::index_sequence<step...> /*steps*/) {
    constexpr auto steps = network_of(count, merging).steps;
    (order(held[steps[step][0]], held[steps[step][1]]), ...);
  }

  /// Sorts or merges `count` keys that lie `stride` apart.
  template <std::size_t count, bool merging>
  static HWY_INLINE void in_registers(Keys* keys, std::size_t stride) {
    Vector held[count];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < count; ++i) held[i] = load(keys + i * stride);
    apply<count, merging>(held, std::make_index_sequence<network_of(count, merging).size>());
#pragma GCC unroll 16
    for (std::size_t i = 0; i < count; ++i) store(held[i], keys + i * stride);
  }

  /// The first stages of merging `count` keys, which leave `parts` parts to merge.
  template <std::size_t parts>
  static HWY_INLINE void split(Keys* keys, std::size_t count) {
    const std::size_t part = count / parts;
    for (std::size_t i = 0; i < part; ++i) in_registers<parts, true>(keys + i, part);
    for (std::size_t i = 0; i < count; i += part) {
      part == block ? in_registers<block, true>(keys + i, 1) : merge(keys + i, part);
    }
  }

  /// Sorts keys that rise and then fall, or the reverse. Two or three stages share a pass through
  /// memory where they can.
  static void merge(Keys* keys, std::size_t count) {
    if (count == block) return in_registers<block, true>(keys, 1);
    if (count >= 4 * block && std::has_single_bit(count)) {
      return count == 4 * block || count == 16 * block ? split<4>(keys, count)
                                                       : split<8>(keys, count);
    }
    const std::size_t half = std::bit_ceil(count) / 2;
    for (std::size_t i = 0; i < count - half; ++i) in_registers<2, true>(keys + i, half);
    merge(keys, half);
    merge(keys + half, count - half);
  }

  static void sort_blocks(Keys* keys, std::size_t count) {
    if (count == block) return in_registers<block, false>(keys, 1);
    const std::size_t half = std::bit_ceil(count) / 2;
    sort_blocks(keys, half);
    sort_blocks(keys + half, count - half);
    // Comparing the halves from the middle outwards leaves each to be merged by itself.
    for (std::size_t i = 0; i < count - half; ++i)
      in_registers<2, true>(keys + half - 1 - i, 2 * i + 1);
    merge(keys, half);
    merge(keys + half, count - half);
  }
};

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
