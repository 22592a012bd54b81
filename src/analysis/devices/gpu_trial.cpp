#include "analysis/devices/gpu_trial.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/checked.hpp"
#include "engine/cost.hpp"
#include "engine/cpu/cpu_engine.hpp"

namespace permsea::analysis {
namespace {

/// A GPU that is this many times as fast as all the cores should be needs no further trial.
constexpr double far_faster = 4;
constexpr double first_trial_work = 0.002;
/// A GPU is not judged slow on less time than this.
constexpr double trial_seconds = 0.1;
/// A fast GPU then passes long before its attempts are large.
constexpr double most_growth = 16;
constexpr double work_for_a_core = 0.03;
/// A device scores cells in tiles of up to this many, full or not.
constexpr u32 cells_in_a_tile = 64;

double seconds_in_kernels(const auto& engine, const auto& work) {
  double seconds = 0;
  for (const auto& [name, before] : engine.times().kernels) seconds -= before;
  work();
  for (const auto& [name, after] : engine.times().kernels) seconds += after;
  return seconds;
}

/// The first run only warms the caches.
double seconds_of_second_run(const auto& work) {
  work();
  const double began = now();
  work();
  return now() - began;
}

/// The first cells and controls that make about `work`.
struct CellSample {
  CellSample(engine::WeighedCells all_cells, engine::ControlBatch all_controls, double wanted,
             double work_each, u32 most_cells)
      : cells(std::move(all_cells)), controls(std::move(all_controls)) {
    const double pairs = wanted / work_each;
    controls.count = u32(smaller(larger(pairs / cells_in_a_tile, 1), controls.count));
    const double tiles = std::ceil(pairs / controls.count / cells_in_a_tile);
    const auto count = u32(smaller(tiles * cells_in_a_tile, std::min(cells.cells(), most_cells)));
    cells.offsets.resize(count + 1);
    work = work_each * count * controls.count;
  }

  engine::WeighedCells cells;
  engine::ControlBatch controls;
  double work;
};

class CellEngineOnTrial final : public engine::CellEngine {
 public:
  CellEngineOnTrial(std::unique_ptr<CellEngine> gpu, const engine::CellProblem& problem,
                    unsigned threads)
      : gpu_(std::move(gpu)), problem_(problem), trial_(threads) {}

  [[nodiscard]] u32 capacity() const override { return gpu_->capacity(); }
  [[nodiscard]] engine::DeviceTimes times() const override { return gpu_->times(); }

  void count(const engine::WeighedCells& cells, const engine::ControlBatch& controls, unsigned lane,
             engine::CellCounts& counts) override {
    if (const std::lock_guard lock(mutex_); !has_passed_ && controls.count > 0) {
      trial_.require_fast(*gpu_, problem_, cells, controls);
      // An engine checks itself on its first call, to which the trial may give only one control.
      engine::check_cells(problem_, cells, controls,
                          [&](const auto& few, const auto& some, auto& found) {
                            gpu_->count(few, some, lane, found);
                          });
      has_passed_ = true;
    }
    gpu_->count(cells, controls, lane, counts);
  }

 private:
  std::unique_ptr<CellEngine> gpu_;
  const engine::CellProblem& problem_;
  std::mutex mutex_;  ///< Guards the rest.
  GpuTrial trial_;
  bool has_passed_ = false;
};

}  // namespace

double work_of(const Problem& problem, u64 permutations) {
  return double(permutations) * engine::core_seconds_per_permutation(problem);
}

Range first_part(const Problem& problem, Range range, double work) {
  const double count = work / engine::core_seconds_per_permutation(problem);
  const u64 most = std::min(range.size(), most_in_partial_tally);
  return {range.begin, range.begin + u64(std::clamp(count, 1.0, double(most)))};
}

double core_seconds_per_control(const engine::CellProblem& problem) {
  constexpr double seconds_per_byte = 2e-11;  // of weights that are added
  return seconds_per_byte * double(problem.members.size()) * problem.planes *
         (problem.is_narrow() ? sizeof(u16) : sizeof(u32));
}

double GpuTrial::gpu_in_cores(engine::Engine& gpu, Problem problem) {
  problem.exhaustive = false;  // so that there are always enough permutations
  problem.kept = problem.repeated = 0;
  const auto attempt = [&](engine::Engine& engine, double work, const auto& seconds_of) {
    const Range part = first_part(problem, {0, UINT64_MAX}, work);
    Tally unused;
    return Timing{work_of(problem, part.size()),
                  seconds_of([&] { engine.run(problem, part, {}, unused); })};
  };
  return gpu_in_cores(
      [&](double work) {
        return attempt(gpu, work, [&](const auto& run) { return seconds_in_kernels(gpu, run); });
      },
      [&](double work) {
        return attempt(*engine::make_cpu_engine(1), work,
                       [](const auto& run) { return seconds_of_second_run(run); });
      });
}

double GpuTrial::gpu_in_cores(engine::CellEngine& gpu, const engine::CellProblem& problem,
                              const engine::WeighedCells& cells,
                              const engine::ControlBatch& controls) {
  const double work_each = core_seconds_per_control(problem);
  engine::CellCounts unused;
  return gpu_in_cores(
      [&](double work) {
        const CellSample sample(cells, controls, work, work_each, gpu.capacity());
        const auto run = [&] { gpu.count(sample.cells, sample.controls, 0, unused); };
        return Timing{sample.work, seconds_in_kernels(gpu, run)};
      },
      [&](double work) {
        const auto core = engine::make_cpu_cell_engine(problem, 1);
        const CellSample sample(cells, controls, work, work_each, core->capacity());
        const auto run = [&] { core->count(sample.cells, sample.controls, 0, unused); };
        return Timing{sample.work, seconds_of_second_run(run)};
      });
}

double GpuTrial::gpu_in_cores(const Attempt& on_gpu, const Attempt& on_a_core) {
  const std::lock_guard lock(mutex_);
  if (!gpu_in_cores_) gpu_in_cores_ = measure(on_gpu, on_a_core);
  return *gpu_in_cores_;
}

double GpuTrial::measure(const Attempt& on_gpu, const Attempt& on_a_core) const {
  constexpr int most_attempts = 12;
  // The first includes waking the GPU and the self-check, so it counts only if it is long.
  Timing best = on_gpu(first_trial_work);
  Timing last = best;
  double spent = best.seconds > 3 * trial_seconds ? best.seconds : 0;
  for (int attempt = 1; attempt < most_attempts && spent < trial_seconds; ++attempt) {
    if (best.speed() >= far_faster * threads_) return HUGE_VAL;
    last = on_gpu(smaller(most_growth * last.work, last.speed() * (1.2 * trial_seconds - spent)));
    spent += last.seconds;
    if (last.speed() > best.speed()) best = last;
  }
  return best.speed() / on_a_core(work_for_a_core).speed();
}

std::unique_ptr<engine::CellEngine> on_trial(std::unique_ptr<engine::CellEngine> gpu,
                                             const engine::CellProblem& problem, unsigned threads) {
  return std::make_unique<CellEngineOnTrial>(std::move(gpu), problem, threads);
}

}  // namespace permsea::analysis
