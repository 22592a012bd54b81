// What `auto` makes of GPUs of different speeds.

#include "analysis/devices/auto_engine.hpp"
#include "catch.hpp"
#include "engine/cost.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "fixtures.hpp"
#include "permsea/error.hpp"

using namespace fixtures;
using analysis::AutoEngine;

namespace {

/// Counts on the CPU, and reports the kernel times of a GPU that is worth so many cores.
struct PosingGpu final : engine::Engine {
  explicit PosingGpu(double worth) : cores(worth) {}

  u64 run(const Problem& problem, Range range, Deadline deadline, Tally& tally) override {
    if (calls_left-- == 0) throw RunError("it failed");
    const u64 done = cpu->run(problem, range, deadline, tally);
    permutations += done;
    seconds += double(done) * engine::core_seconds_per_permutation(problem) / cores;
    return done;
  }
  std::vector<double> sample(const engine::SamplingBatch& batch) override {
    return cpu->sample(batch);
  }
  [[nodiscard]] engine::DeviceTimes times() const override { return {0, {{"all", seconds}}, 0}; }

  std::unique_ptr<Engine> cpu = engine::make_cpu_engine(1);
  double cores;
  double seconds = 0;
  u64 permutations = 0;
  int calls_left = -1;
};

struct Trial {
  explicit Trial(double worth)
      : gpu(new PosingGpu(worth)), choosing(std::unique_ptr<PosingGpu>(gpu), 2) {}

  /// Runs until the choice is made, then for `more` permutations. Returns the GPU's part of those.
  u64 share_of(u64 more) {
    Tally tally;
    while (choosing.choice() == AutoEngine::Choice::undecided)
      choosing.run(problem, {tally.permutations, UINT64_MAX}, {.time = now() + 0.05}, tally);
    const u64 before = gpu->permutations;
    REQUIRE(choosing.run(problem, {tally.permutations, tally.permutations + more}, {}, tally) ==
            more);
    CHECK(tally == tally_of(*engine::make_cpu_engine(2), problem, {0, tally.permutations}));
    return gpu->permutations - before;
  }

  Problem problem = prepare(ranked_study(3000, {20, 100, 400}, 1)).problem;
  PosingGpu* gpu;
  AutoEngine choosing;
};

}  // namespace

TEST_CASE("a fast GPU works alone from the start", "[auto]") {
  Trial trial(500);
  CHECK(trial.share_of(5000) == 5000);
  CHECK(trial.choosing.choice() == AutoEngine::Choice::gpu);
}

TEST_CASE("a GPU that is slower than a core gets no more work", "[auto]") {
  CHECK(Trial(0.001).share_of(5000) == 0);
}

TEST_CASE("a middling GPU and the cores share the work, with the same result", "[auto]") {
  const u64 share = Trial(7).share_of(5000);
  CHECK(share > 0);
  CHECK(share < 5000);
}

TEST_CASE("a GPU that fails during its trial leaves the tally as it was", "[auto]") {
  Trial trial(1);
  trial.gpu->calls_left = 1;
  Tally tally;
  CHECK_THROWS_AS(trial.choosing.run(trial.problem, {0, UINT64_MAX}, {}, tally), RunError);
  CHECK(trial.gpu->permutations > 0);
  CHECK(tally == Tally());
}
