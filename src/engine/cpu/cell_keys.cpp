// Every gene's sort key under draws of control cells. Plain loops, compiled for each instruction
// set.

#include <algorithm>
#include <vector>

#include "engine/cpu/scorer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/cell_keys.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {
namespace {

class CellKeys final : public CpuKeys {
 public:
  explicit CellKeys(const CellDraws& draws)
      : draws_(draws), genes_(draws.scales.size()), partial_(genes_), added_(genes_) {}

  void write(const Problem& problem, Range range, u32* keys, std::size_t stride) override {
    for (u64 draw = range.begin; draw < range.end; ++draw, keys += stride) {
      sum_cells(open_stream(problem.seed, FOR_CELLS, draw), keys);
      const u32 donors = draws_.excess.size();
      for (u32 word = 0; donors > 0 && word < genes_ / 4; ++word) {
        const RandomBlock random = philox(problem.seed, word, FOR_EXCESS, draw);
        for (u32 j = 0; j < 4; ++j)
          added_[4 * word + j] = draws_.excess[donor_of(random.word[j], donors)];
      }
      to_keys(keys, draws_.offsets.data(), draws_.scales.data(), added_.data());
    }
  }

 private:
  /// Cells that are read side by side, so that their cache misses overlap.
  static constexpr u32 together = 8;

  void to_keys(u32* HWY_RESTRICT sums, const i32* offsets, const float* scales,
               const float* added) const {
    for (std::size_t gene = 0, end = genes_; gene < end; ++gene)
      sums[gene] = key_of_cells(sums[gene], offsets[gene], scales[gene], added[gene]);
  }

  template <u32 count>
  void add_cells(RandomStream& stream, u16* HWY_RESTRICT sums) const {
    const ControlCells& controls = *draws_.controls;
    const std::uint8_t* cells[count];
    for (auto& cell : cells)
      cell = reinterpret_cast<const std::uint8_t*>(
          &controls.values[u64{next_below(&stream, controls.cells)} * controls.words]);
    for (std::size_t gene = 0, end = genes_; gene < end; ++gene) {
      u16 sum = sums[gene];
#pragma GCC unroll 8
      for (u32 i = 0; i < count; ++i) sum += cells[i][gene];
      sums[gene] = sum;
    }
  }

  /// 256 bytes cannot overflow a sum of 16 bits.
  void sum_cells(RandomStream stream, u32* HWY_RESTRICT sums) {
    std::fill_n(sums, genes_, 0);
    for (u32 done = 0; done < draws_.drawn;) {
      const u32 end = std::min(done + 256, draws_.drawn);
      std::ranges::fill(partial_, 0);
      for (; done + together <= end; done += together) add_cells<together>(stream, partial_.data());
      for (; done < end; ++done) add_cells<1>(stream, partial_.data());
      for (std::size_t gene = 0; gene < partial_.size(); ++gene) sums[gene] += partial_[gene];
    }
  }

  const CellDraws& draws_;
  std::size_t genes_;
  std::vector<u16> partial_;
  std::vector<float> added_;
};

}  // namespace

CpuKeys* new_cell_keys(const CellDraws& draws) { return new CellKeys(draws); }

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace permsea::engine {

HWY_EXPORT(new_cell_keys);

std::unique_ptr<CpuKeys> make_cell_keys(const CellDraws& draws) {
  return std::unique_ptr<CpuKeys>(HWY_DYNAMIC_DISPATCH(new_cell_keys)(draws));
}

}  // namespace permsea::engine
#endif
