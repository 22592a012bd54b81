// Runs kernels/cell_scores.cl. The lanes of a rank take turns at the device, and rank their next
// cells meanwhile.

#include <algorithm>
#include <functional>
#include <mutex>
#include <optional>

#include "core/require.hpp"
#include "engine/cell_engine.hpp"
#include "engine/checked.hpp"
#include "engine/opencl/session.hpp"
#include "engine/opencl/shape.hpp"

namespace permsea::engine {
namespace {

constexpr const char* cell_source =
#include "embedded/cell_level.h.inc"
#include "embedded/cell_scores.cl.inc"
    ;

constexpr u32 row_items = 8;
constexpr u32 row_words = 4 * row_items;
static_assert(sizeof(ControlTally) == 3 * sizeof(u64), "as score_cells writes it");

using Words = Buffer<u32>;
using FillTiles = Kernel<void(Words zero_weights, u32 places, Words tiles)>;
using ScatterWeights =
    Kernel<void(Words offsets, Words entry_places, Words weights, u32 places, Words tiles)>;
using ScoreCells = Kernel<void(Words tiles, u32 places, Words members, Words bounds,
                               Buffer<u64> scales, u32 genes, u32 run, Words replacements,
                               u32 stride, u32 controls, Buffer<i32>, Buffer<ControlTally>)>;

class OpenclCellEngine final : public CellEngine {
 public:
  OpenclCellEngine(const CellProblem& problem, const DeviceInfo& device, const Shape& shape)
      : problem_(problem),
        group_(shape.solo == 1 ? row_items : std::min(shape.set_group, device.largest_group)),
        tile_cells_(problem.is_narrow() ? 2 * row_words : row_words),
        tile_words_(u64{problem.places} * problem.planes * row_words),
        session_(device),
        program_(session_.build(cell_source, {{"PLANES", problem.planes},
                                              {"NARROW", problem.is_narrow() ? 1U : 0U},
                                              {"SLICES", group_ / row_items}})),
        members_(session_.upload("set members", problem.members)),
        bounds_(session_.upload("set bounds", problem.bounds)),
        scales_(session_.upload("set scales", problem.scales)) {
    const u64 tile_bytes =
        tile_words_ * sizeof(u32) + u64{tile_cells_} * problem.sets() * sizeof(ControlTally);
    const u64 memory = std::min(u64{shape.batch_memory} << 20, device.largest_buffer);
    capacity_ = std::clamp<u64>(memory / tile_bytes, 1, 128) * tile_cells_;
  }

  [[nodiscard]] u32 capacity() const override { return capacity_; }
  [[nodiscard]] DeviceTimes times() const override { return session_.times(); }

  void count(const WeighedCells& cells, const ControlBatch& controls, unsigned /*lane*/,
             CellCounts& counts) override {
    PERMSEA_REQUIRE(cells.cells() > 0 && cells.cells() <= capacity_);
    const std::lock_guard lock(mutex_);
    if (loaded_batch_ != controls.first) {
      replacements_ = session_.upload("controls", controls.replacements);
      const bool is_first = !loaded_batch_;
      if (is_first)
        check_cells(problem_, cells, controls, std::bind_front(&OpenclCellEngine::run, this));
      loaded_batch_ = controls.first;
    }
    run(cells, controls, counts);
  }

 private:
  void run(const WeighedCells& cells, const ControlBatch& controls, CellCounts& counts) {
    const u32 tiles = ceil_div(cells.cells(), tile_cells_);
    const u64 results = u64{tiles} * tile_cells_ * problem_.sets();
    // Cells that only fill the last tile get weights of 1, so that none divides by zero.
    std::vector<u32> zero_weights = cells.zero_weights;
    zero_weights.resize(std::size_t{tiles} * tile_cells_ * problem_.planes, 1);
    const Words zeros = session_.upload("weights of zeros", zero_weights);
    const Words offsets = session_.upload("cell offsets", cells.offsets);
    const Words places = session_.upload("places", cells.places);
    const Words weights = session_.upload("weights", cells.weights);
    const Words all_tiles = session_.reserve<u32>("tiles of cells", tiles * tile_words_);
    const auto levels = session_.reserve<i32>("levels", results);
    const auto tallies = session_.reserve<ControlTally>("tallies", results);

    session_.launch(FillTiles{program_, "fill_tiles"},
                    {{ceil_div(tile_words_ / 4, group_), tiles}, {group_, 1}}, zeros,
                    problem_.places, all_tiles);
    session_.launch(ScatterWeights{program_, "scatter_weights"}, line_of(cells.cells(), group_),
                    offsets, places, weights, problem_.places, all_tiles);
    session_.launch(ScoreCells{program_, "score_cells"}, {{problem_.sets(), tiles}, {group_, 1}},
                    all_tiles, problem_.places, members_, bounds_, scales_, problem_.genes,
                    problem_.run(), replacements_, controls.stride, controls.count, levels,
                    tallies);
    session_.download(levels, counts.levels);
    if (controls.count > 0) session_.download(tallies, counts.tallies);
  }

  const CellProblem& problem_;
  u32 group_;
  u32 tile_cells_;
  u64 tile_words_;
  u32 capacity_;
  std::mutex mutex_;
  Session session_;
  Program program_;
  Words members_;
  Words bounds_;
  Buffer<u64> scales_;
  Words replacements_;
  std::optional<u64> loaded_batch_;
};

}  // namespace

std::unique_ptr<CellEngine> make_opencl_cell_engine(const CellProblem& problem,
                                                    const DeviceInfo& device,
                                                    const std::string& kernel_shape) {
  return std::make_unique<OpenclCellEngine>(problem, device, shape_for(device, kernel_shape));
}

}  // namespace permsea::engine
