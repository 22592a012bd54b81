// Launches kernels/cell_keys.cl.

#include "engine/opencl/scorer.hpp"

namespace permsea::engine {
namespace {

constexpr const char* cell_keys_source =
#include "embedded/cell_keys.cl.inc"
    ;

using DrawCells =
    Kernel<void(u64 seed, u64 first, u32 count, u32 drawn, u32 pool, Buffer<u32> cells)>;
using SumCells = Kernel<void(u64 seed, u64 first, u32 genes, u32 words, u32 drawn, u32 donors,
                             Buffer<u32> values, Buffer<i32> offsets, Buffer<float> scales,
                             Buffer<float> excess, Buffer<u32> cells, Buffer<u32> keys)>;

constexpr u32 group_words = 128;

class CellKeys final : public DeviceKeys {
 public:
  CellKeys(Session& session, const Shape& shape, const CellDraws& draws)
      : session_(session),
        draws_(draws),
        drawing_group_(shape.solo != 0 ? 1 : warp),
        program_(session.build(cell_keys_source, {{"SOLO", shape.solo}})),
        values_(session.upload("control cells", draws.controls->values)),
        offsets_(session.upload("offsets of sums", draws.offsets)),
        scales_(session.upload("scales of sums", draws.scales)),
        excess_(session.upload("excess", draws.excess)) {}

  [[nodiscard]] u64 bytes_per_permutation() const override {
    return (scales_.size + draws_.drawn) * sizeof(u32);
  }

  Buffer<u32> launch(const Problem& problem, Range range) override {
    const u64 count = range.size();
    const u32 words = draws_.controls->words;
    const auto cells = session_.reserve<u32>("drawn cells", count * draws_.drawn);
    auto keys = session_.reserve<u32>("sort keys", count * problem.genes);
    session_.launch(DrawCells{program_, "draw_cells"},
                    line_of(ceil_div(count, drawing_group_), drawing_group_), problem.seed,
                    range.begin, count, draws_.drawn, draws_.controls->cells, cells);
    session_.launch(SumCells{program_, "sum_cells"},
                    {.groups = {count, ceil_div(words, group_words)}, .items = {1, group_words}},
                    problem.seed, range.begin, problem.genes, words, draws_.drawn, excess_.size,
                    values_, offsets_, scales_, excess_, cells, keys);
    return keys;
  }

 private:
  Session& session_;
  const CellDraws& draws_;
  u32 drawing_group_;
  Program program_;
  Buffer<u32> values_;
  Buffer<i32> offsets_;
  Buffer<float> scales_, excess_;
};

}  // namespace

std::unique_ptr<DeviceKeys> make_cell_keys(Session& session, const Shape& shape,
                                           const CellDraws& draws) {
  return std::make_unique<CellKeys>(session, shape, draws);
}

}  // namespace permsea::engine
