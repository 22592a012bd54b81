// The vectors that the scorers share. Included once for each of Highway's targets.

#if defined(PERMSEA_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef PERMSEA_LANES
#undef PERMSEA_LANES
#else
#define PERMSEA_LANES
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "core/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Doubles>;
constexpr Doubles doubles;
constexpr u32 lanes = hn::MaxLanes(doubles);

/// One value for each of `width` permutations or sets.
template <class Value, std::size_t width>
struct alignas(std::min<std::size_t>(width * sizeof(Value), 64)) PerLane {
  Value lane[width];
};

HWY_INLINE Vector load_as_doubles(const i32* values) {
  return hn::PromoteTo(doubles, hn::LoadU(hn::Rebind<i32, Doubles>(), values));
}

/// Transposes each 128-bit block across the vectors. A perfect shuffle moves one bit of the index
/// from the vectors to the lanes.
template <class Tag, std::size_t side>
HWY_INLINE void transpose_blocks(Tag tag, hn::Vec<Tag> (&held)[side]) {
  for (std::size_t bit = 1; bit < side; bit *= 2) {
    hn::Vec<Tag> shuffled[side];
    for (std::size_t v = 0; v < side / 2; ++v) {
      // Found by their arguments, since the scalar target lacks them.
      shuffled[2 * v] = InterleaveLower(tag, held[v], held[v + side / 2]);
      shuffled[2 * v + 1] = InterleaveUpper(tag, held[v], held[v + side / 2]);
    }
    for (std::size_t v = 0; v < side; ++v) held[v] = shuffled[v];
  }
}

/// to[i * to_stride + j] = from[j * from_stride + i], for i and j below 8.
template <class Value>
HWY_INLINE void transpose_square(const Value* from, std::size_t from_stride, Value* to,
                                 std::size_t to_stride) {
  constexpr hn::CappedTag<Value, 16 / sizeof(Value)> tag;
  constexpr std::size_t side = hn::MaxLanes(tag);
  for (std::size_t i = 0; i < 8; i += side) {
    for (std::size_t j = 0; j < 8; j += side) {
      hn::Vec<decltype(tag)> held[side];
      for (std::size_t v = 0; v < side; ++v)
        held[v] = hn::LoadU(tag, from + (j + v) * from_stride + i);
      if constexpr (side > 1) transpose_blocks(tag, held);
      for (std::size_t v = 0; v < side; ++v) hn::StoreU(held[v], tag, to + (i + v) * to_stride + j);
    }
  }
}

/// The same for i below 16.
template <class Value>
HWY_INLINE void transpose_two_squares(const Value* from, std::size_t from_stride, Value* to,
                                      std::size_t to_stride) {
#if HWY_CAP_GE256
  if constexpr (sizeof(Value) == 2) {  // one square in each half of a vector
    constexpr hn::CappedTag<Value, 16> tag;
    constexpr hn::Half<decltype(tag)> half;
    hn::Vec<decltype(tag)> held[8];
    for (std::size_t v = 0; v < 8; ++v) held[v] = hn::LoadU(tag, from + v * from_stride);
    transpose_blocks(tag, held);
    for (std::size_t v = 0; v < 8; ++v) {
      hn::StoreU(hn::LowerHalf(half, held[v]), half, to + v * to_stride);
      hn::StoreU(hn::UpperHalf(half, held[v]), half, to + (v + 8) * to_stride);
    }
    return;
  }
#endif
  transpose_square(from, from_stride, to, to_stride);
  transpose_square(from + 8, from_stride, to + 8 * to_stride, to_stride);
}

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
