// Whether lanes that work on whole blocks keep GPUs of different speeds.

#include "analysis/gpu_trial.hpp"

#include "catch.hpp"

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
