// Whether lanes that work on whole blocks keep GPUs of different speeds.

#include "analysis/devices/gpu_trial.hpp"

#include "catch.hpp"
#include "permsea/error.hpp"

using namespace permsea;
using namespace permsea::analysis;

namespace {

/// A GPU that is worth so many cores once it is busy, beside 16 of them.
struct Contest {
  void hold() {
    const auto on_gpu = [&](double work) {
      const Timing timing = {work, 2e-4 + work / cores};
      gpu_seconds += timing.seconds;
      return timing;
    };
    trial.require_fast(on_gpu, [](double work) { return Timing{work, work}; });
  }

  double cores;
  double gpu_seconds = 0;
  GpuTrial trial{16};
};

/// Counts on the CPU in no time at all, and errs once it has more than `sound_controls`.
struct PosingCellGpu final : engine::CellEngine {
  PosingCellGpu(const engine::CellProblem& problem, u32 sound)
      : cpu(engine::make_cpu_cell_engine(problem, 1)), sound_controls(sound) {}

  [[nodiscard]] u32 capacity() const override { return cpu->capacity(); }
  void count(const engine::WeighedCells& cells, const engine::ControlBatch& controls, unsigned lane,
             engine::CellCounts& counts) override {
    cpu->count(cells, controls, lane, counts);
    if (controls.count > sound_controls) ++counts.tallies[0].above;
  }

  std::unique_ptr<CellEngine> cpu;
  u32 sound_controls;
};

}  // namespace

TEST_CASE("a fast GPU is kept after a few milliseconds", "[auto]") {
  Contest contest = {500};
  contest.hold();
  CHECK(contest.gpu_seconds < 0.005);
}

TEST_CASE("a GPU is kept only if it beats all the cores", "[auto]") {
  CHECK_NOTHROW(Contest{20}.hold());
  CHECK_THROWS_AS(Contest{12}.hold(), SlowGpu);
}

TEST_CASE("a slow GPU is tried briefly and once, and every lane hears of it", "[auto]") {
  Contest contest = {0.04};
  for (int lane = 0; lane < 8; ++lane) CHECK_THROWS_AS(contest.hold(), SlowGpu);
  CHECK(contest.gpu_seconds < 0.25);
}

TEST_CASE("a fast GPU scores cells after its trial, unless its answers are wrong", "[auto]") {
  const engine::CellProblem problem = {.genes = 4,
                                       .places = 4,
                                       .largest_weight = 4,
                                       .members = std::vector<u32>(40000),
                                       .bounds = {0, 40000, 40000},
                                       .scales = {1 << 20, 0}};
  const engine::WeighedCells cells = {{0, 2}, {0, 3}, {4, 3}, {1}};
  const engine::ControlBatch controls = {0, 48, 48, std::vector<u32>(96, 2)};
  const auto tally_of = [&](const std::unique_ptr<engine::CellEngine>& engine) {
    engine::CellCounts counts;
    engine->count(cells, controls, 0, counts);
    return counts.tallies.at(0);
  };
  CHECK(tally_of(on_trial(std::make_unique<PosingCellGpu>(problem, 48), problem, 1)) ==
        tally_of(engine::make_cpu_cell_engine(problem, 1)));
  CHECK_THROWS_AS(tally_of(on_trial(std::make_unique<PosingCellGpu>(problem, 8), problem, 1)),
                  RunError);
}
