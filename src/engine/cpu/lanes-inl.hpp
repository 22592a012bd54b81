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

/// to[i * to_stride + j] = from[j * from_stride + i], for i and j below 8.
template <class Value>
HWY_INLINE void transpose_square(const Value* from, std::size_t from_stride, Value* to,
                                 std::size_t to_stride) {
  for (std::size_t i = 0; i < 8; ++i) {
    for (std::size_t j = 0; j < 8; ++j) to[i * to_stride + j] = from[j * from_stride + i];
  }
}

#if HWY_TARGET != HWY_SCALAR
/// The same by three perfect shuffles.
HWY_INLINE void transpose_square(const u16* from, std::size_t from_stride, u16* to,
                                 std::size_t to_stride) {
  const hn::Full128<u16> tag;
  hn::Vec<decltype(tag)> held[8], shuffled[8];
  for (std::size_t v = 0; v < 8; ++v) held[v] = hn::LoadU(tag, from + v * from_stride);
  for (u32 shuffle = 0; shuffle < 3; ++shuffle) {
    for (std::size_t v = 0; v < 4; ++v) {
      shuffled[2 * v] = hn::InterleaveLower(tag, held[v], held[v + 4]);
      shuffled[2 * v + 1] = hn::InterleaveUpper(tag, held[v], held[v + 4]);
    }
    for (std::size_t v = 0; v < 8; ++v) held[v] = shuffled[v];
  }
  for (std::size_t v = 0; v < 8; ++v) hn::StoreU(held[v], tag, to + v * to_stride);
}
#endif

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
