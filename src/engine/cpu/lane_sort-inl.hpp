// Sorts a column of keys in every SIMD lane at once, by a bitonic network whose comparators all
// ascend, so that absent keys count as infinite. Included once for each of Highway's targets.

#if defined(PERMSEA_LANE_SORT) == defined(HWY_TARGET_TOGGLE)
#ifdef PERMSEA_LANE_SORT
#undef PERMSEA_LANE_SORT
#else
#define PERMSEA_LANE_SORT
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "engine/cpu/lanes-inl.hpp"
#include "engine/networks.hpp"

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {

/// Keys that are sorted in registers.
constexpr std::size_t sort_block = 16;

/// Sorts the columns that one vector spans, in a table that is `width` keys wide.
template <class Key, std::size_t width>
class LaneSort {
 public:
  using Tag = hn::CappedTag<Key, width>;

  /// Fills one block of `keys` with those at source(0), source(1) and so on, sorted.
  template <class Source>
  static HWY_INLINE void sort_one_block(Key* keys, Source source) {
    in_registers<sorting_table(sort_block), sort_block>(
        source, [&](std::size_t i) { return keys + i * width; });
  }

  /// Sorts `count` keys: two or more whole blocks, each of which is sorted.
  static void merge_blocks(Key* keys, std::size_t count) {
    const std::size_t half = std::bit_ceil(count) / 2;
    if (half > sort_block) merge_blocks(keys, half);
    if (count - half > sort_block) merge_blocks(keys + half * width, count - half);
    merge<true>(keys, count);
  }

 private:
  using Vector = hn::Vec<Tag>;

  static HWY_INLINE void order(Vector& low, Vector& high) {
    const Vector least = hn::Min(low, high);
    // The greater is low ^ high ^ least. AVX-512 does that in one instruction, on a unit that
    // cannot compare and would stand idle.
    high = HWY_TARGET <= HWY_AVX3 ? hn::Xor(hn::Xor(low, high), least) : hn::Max(low, high);
    low = least;
  }

  template <Network network, std::size_t... step>
  static HWY_INLINE void apply([[maybe_unused]] Vector* held,
                               std::index_sequence<step...> /*steps*/) {
    (order(held[network.steps[step][0]], held[network.steps[step][1]]), ...);
  }

  /// Takes key i from source(i), through a network, to target(i).
  template <Network network, std::size_t count, class Source, class Target>
  static HWY_INLINE void in_registers(Source source, Target target) {
    Vector held[count];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < count; ++i) held[i] = hn::Load(Tag(), source(i));
    apply<network>(held, std::make_index_sequence<network.size>());
#pragma GCC unroll 16
    for (std::size_t i = 0; i < count; ++i) hn::Store(held[i], Tag(), target(i));
  }

  static HWY_INLINE void merge_one_block(Key* keys) {
    const auto place = [&](std::size_t i) { return keys + i * width; };
    in_registers<merging_table(sort_block, sort_block, false), sort_block>(place, place);
  }

  /// The stages of a merge that compare keys of different parts, for the keys from `begin` to `end`
  /// of each part. Only the first `parts_with_keys` have them. The recursion makes that number the
  /// constant `present`, which chooses the network.
  template <bool mirrored, std::size_t parts, std::size_t present = parts>
  static HWY_INLINE void across_parts(Key* keys, std::size_t part, std::size_t begin,
                                      std::size_t end, std::size_t parts_with_keys) {
    if constexpr (present > parts / 2) {
      if (parts_with_keys < present)
        return across_parts<mirrored, parts, present - 1>(keys, part, begin, end, parts_with_keys);
    }
    for (std::size_t i = begin; i < end; ++i) {
      const auto place = [&](std::size_t p) {
        return keys + (p * part + (mirrored && p < parts / 2 ? part - 1 - i : i)) * width;
      };
      in_registers<merging_table(parts, present, mirrored), present>(place, place);
    }
  }

  /// `part` is a power of two of keys. More than half of the `parts` have keys.
  template <bool mirrored, std::size_t parts>
  static HWY_INLINE void merge_in_parts(Key* keys, std::size_t count, std::size_t part) {
    const std::size_t whole_parts = count >> std::countr_zero(part);
    const std::size_t keys_in_last = count - whole_parts * part;
    if (keys_in_last > 0)
      across_parts<mirrored, parts>(keys, part, 0, keys_in_last, whole_parts + 1);
    across_parts<mirrored, parts>(keys, part, keys_in_last, part, whole_parts);
    for (std::size_t first = 0; first < count; first += part) {
      const std::size_t size = std::min(part, count - first);
      size == sort_block ? merge_one_block(keys + first * width)
                         : merge<false>(keys + first * width, size);
    }
  }

  /// Sorts two ascending halves if `mirrored`, and otherwise keys that rise and then fall, or the
  /// reverse. Stores are the bound, so up to three stages share a pass through memory.
  template <bool mirrored>
  static void merge(Key* keys, std::size_t count) {
    const std::size_t blocks = std::bit_ceil(count) / sort_block;
    if (blocks == 2) return merge_in_parts<mirrored, 2>(keys, count, sort_block);
    if (blocks == 4 || blocks == 16)
      return merge_in_parts<mirrored, 4>(keys, count, blocks / 4 * sort_block);
    merge_in_parts<mirrored, 8>(keys, count, blocks / 8 * sort_block);
  }
};

/// Fills `sorted` with each lane of the rows row_at(0) to row_at(count - 1), in ascending order.
/// `count` is a multiple of sort_block. Row i may be sorted[i] itself.
template <class Key, std::size_t width, class RowAt>
HWY_INLINE void sort_lanes(RowAt row_at, std::size_t count, PerLane<Key, width>* sorted) {
  using Sort = LaneSort<Key, width>;
  constexpr std::size_t step = hn::MaxLanes(typename Sort::Tag());
  for (std::size_t first = 0; first < count; first += sort_block) {
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < width; lane += step) {
      Sort::sort_one_block(sorted[first].lane + lane,
                           [&](std::size_t i) { return row_at(first + i).lane + lane; });
    }
  }
  for (std::size_t lane = 0; count > sort_block && lane < width; lane += step)
    Sort::merge_blocks(sorted->lane + lane, count);
}

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
