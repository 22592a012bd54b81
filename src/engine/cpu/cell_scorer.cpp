// The levels of sets and of their controls, with SIMD lanes across the cells of a tile. A gene's
// weights in those cells fill one cache line, so each member costs one load and one addition.
// kernels/cell_scores.cl describes the method.

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>

#include "core/require.hpp"
#include "engine/cell_engine.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/cell_scorer.cpp"
#include <hwy/foreach_target.h>

#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr u32 line_bytes = 64;

template <class Weight, u32 planes>
class Tile {
 public:
  Tile(const CellProblem& problem, void* memory)
      : problem_(problem), run_(problem.run()), weights_(static_cast<Weight*>(memory)) {}

  void fill(const WeighedCells& cells) {
    // Lanes past the last cell repeat it, so that none divides by zero.
    HWY_ALIGN Weight zeros[planes][width];
    for (u32 plane = 0; plane < planes; ++plane) {
      for (u32 c = 0; c < width; ++c)
        zeros[plane][c] = cells.zero_weights[std::min(c, cells.cells() - 1) * planes + plane];
    }
    for (Weight *to = weights_, *end = to + std::size_t{problem_.places} * planes * width;
         to != end; to += planes * width) {
      hwy::CopyBytes<sizeof zeros>(zeros, to);
    }
    const u32* const places = cells.places.data();
    const u32* const weights = cells.weights.data();
    for (u32 c = 0; c < cells.cells(); ++c) {
      for (std::size_t i = cells.offsets[c], end = cells.offsets[c + 1]; i < end; ++i) {
        for (u32 plane = 0; plane < planes; ++plane)
          weights_[(places[i] * planes + plane) * width + c] = weights[i * planes + plane];
      }
    }
  }

  void count(u32 cells, const ControlBatch& controls, CellCounts& counts) const {
    const u32 sets = problem_.sets();
    // Enough sets at a time to fill a cache line of each cell's levels.
    std::array<Levels, line_bytes / sizeof(i32)> observed;
    for (u32 first = 0; first < sets; first += observed.size()) {
      const u32 count = std::min<u32>(observed.size(), sets - first);
      for (u32 k = 0; k < count; ++k) {
        observed[k] = levels_of<1>(first + k, [](const u32* member) { return member; })[0];
        if (controls.count > 0)
          compare(first + k, observed[k], cells, controls, &counts.tallies[first + k]);
      }
      for (std::size_t c = 0; c < cells; ++c) {
        i32* const own = &counts.levels[c * sets + first];
        for (u32 k = 0; k < count; ++k) own[k] = observed[k][c];
      }
    }
  }

 private:
  static constexpr u32 width = line_bytes / sizeof(Weight);
  using Tag = hn::CappedTag<Weight, width>;
  static constexpr u32 lanes = hn::MaxLanes(Tag());
  using Sum = std::conditional_t<sizeof(Weight) == 2, u32, u64>;
  using Levels = std::array<i32, width>;

  static constexpr u32 vectors = planes * width / lanes;
  /// Controls that are summed side by side, so that their loads overlap.
  static constexpr u32 abreast = std::bit_floor(std::max(8 / vectors, 1U));

  /// places(member) points to the place of that member in each of `count` sets.
  template <u32 count, class Places>
  HWY_INLINE void add_run(const u32* member, const u32* end, Places places,
                          Sum (&sums)[count][planes * width]) const {
    const Tag tag;
    hn::Vec<Tag> partial[count * vectors];
    for (auto& vector : partial) vector = hn::Zero(tag);
    for (; member != end; ++member) {
      const u32* const place = places(member);
      // A set has more rows of replacements than the processor can follow by itself.
      if constexpr (count > 1) hwy::Prefetch(place + 2 * line_bytes / sizeof(u32));
      HWY_UNROLL(8)
      for (u32 k = 0; k < count; ++k) {
        const Weight* const line = weights_ + std::size_t{place[k]} * planes * width;
        for (u32 v = 0; v < vectors; ++v)
          partial[k * vectors + v] += hn::Load(tag, line + v * lanes);
      }
    }
    HWY_UNROLL(8)
    for (u32 k = 0; k < count; ++k) {
      HWY_ALIGN Weight stored[planes * width];
      for (u32 v = 0; v < vectors; ++v)
        hn::Store(partial[k * vectors + v], tag, stored + v * lanes);
      for (u32 c = 0; c < planes * width; ++c) sums[k][c] += stored[c];
    }
  }

  template <u32 count, class Places>
  HWY_INLINE std::array<Levels, count> levels_of(u32 set, Places places) const {
    std::array<Levels, count> levels = {};
    const u32* const members = problem_.members.data();
    for (u32 part = 2 * set; part < 2 * set + 2; ++part) {
      const u32 end = problem_.bounds[part + 1];
      if (problem_.bounds[part] == end) continue;
      Sum sums[count][planes * width] = {};
      for (u32 i = problem_.bounds[part]; i < end; i += run_)
        add_run<count>(members + i, members + std::min(end, i + run_), places, sums);
      for (u32 k = 0; k < count; ++k) add_levels(part, sums[k], levels[k]);
    }
    return levels;
  }

  HWY_INLINE void add_levels(u32 part, const Sum* sums, Levels& levels) const {
    const u64 scale = problem_.scales[part];
    const i32 sign = part % 2 == 0 ? 1 : -1;
    for (u32 c = 0; c < width; ++c) {
      if constexpr (planes == 1) {
        levels[c] += sign * level_of_share(sums[c], scale);
      } else {
        levels[c] += sign * level_of_walk(sums[c], sums[width + c], sums[2 * width + c], scale,
                                          problem_.genes);
      }
    }
  }

  void compare(u32 set, const Levels& observed, u32 cells, const ControlBatch& controls,
               ControlTally* tallies) const {
    std::int64_t gaps[width] = {};
    u64 squares[width] = {};
    u32 above[width] = {};
    u32 below[width] = {};
    const std::size_t stride = controls.stride;
    for (u32 first = 0; first < controls.count; first += abreast) {
      const u32* const replacements = &controls.replacements[first];
      const auto drawn = levels_of<abreast>(
          set, [=](const u32* member) { return replacements + *member * stride; });
      for (u32 k = 0; k < std::min(abreast, controls.count - first); ++k) {
        for (u32 c = 0; c < width; ++c) {
          const i32 gap = drawn[k][c] - observed[c];
          gaps[c] += gap;
          squares[c] += std::int64_t{gap} * gap;
          above[c] += gap > 0 ? 1 : 0;
          below[c] += gap < 0 ? 1 : 0;
        }
      }
    }
    for (std::size_t c = 0; c < cells; ++c)
      tallies[c * problem_.sets()] = {gaps[c], squares[c], above[c], below[c]};
  }

  const CellProblem& problem_;
  u32 run_;
  Weight* weights_;  ///< [place][plane][cell]
};

}  // namespace

void count_tile(const CellProblem& problem, const WeighedCells& cells, const ControlBatch& controls,
                void* memory, CellCounts& counts) {
  const auto use = [&](auto tile) {
    tile.fill(cells);
    tile.count(cells.cells(), controls, counts);
  };
  if (problem.is_narrow()) return use(Tile<u16, 1>(problem, memory));
  problem.planes == 1 ? use(Tile<u32, 1>(problem, memory)) : use(Tile<u32, 3>(problem, memory));
}

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace permsea::engine {

HWY_EXPORT(count_tile);

namespace {

class CpuCellEngine final : public CellEngine {
 public:
  CpuCellEngine(const CellProblem& problem, unsigned lanes) : problem_(problem), tiles_(lanes) {}

  [[nodiscard]] u32 capacity() const override {
    return problem_.is_narrow() ? 2 * line_words : line_words;
  }

  void count(const WeighedCells& cells, const ControlBatch& controls, unsigned lane,
             CellCounts& counts) override {
    PERMSEA_REQUIRE(cells.cells() > 0 && cells.cells() <= capacity());
    auto& tile = tiles_.at(lane);
    if (!tile) {
      tile = hwy::AllocateAligned<u32>(std::size_t{problem_.places} * problem_.planes * line_words);
      if (!tile) throw std::bad_alloc();
    }
    counts.levels.resize(std::size_t{cells.cells()} * problem_.sets());
    counts.tallies.resize(controls.count > 0 ? counts.levels.size() : 0);
    HWY_DYNAMIC_DISPATCH(count_tile)(problem_, cells, controls, tile.get(), counts);
  }

 private:
  static constexpr u32 line_words = 16;

  const CellProblem& problem_;
  std::vector<hwy::AlignedFreeUniquePtr<u32[]>> tiles_;
};

}  // namespace

std::unique_ptr<CellEngine> make_cpu_cell_engine(const CellProblem& problem, unsigned lanes) {
  return std::make_unique<CpuCellEngine>(problem, lanes);
}

}  // namespace permsea::engine
#endif
