// Times a GPU that `device=auto` has taken, on a little work. The outcome affects speed only.
#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <optional>

#include "engine/cell_engine.hpp"
#include "engine/engine.hpp"

namespace permsea::analysis {

/// Feeding a GPU keeps one core busy, so it must do the work of more than one.
inline constexpr double least_cores_worth_feeding = 1.5;

/// Work, in the core-seconds of engine/cost.hpp, and the time that it took.
struct Timing {
  double work = 0;
  double seconds = 0;
  [[nodiscard]] double speed() const { return work / larger(seconds, 1e-6); }
};

[[nodiscard]] double work_of(const Problem& problem, u64 permutations);
/// The start of `range` that takes `work`, and at least one permutation.
[[nodiscard]] Range first_part(const Problem& problem, Range range, double work);

/// A BlockWorker throws this to have its blocks done on the CPU instead.
struct SlowGpu : std::exception {
  explicit SlowGpu(double worth) : cores(worth) {}
  double cores;  ///< That do as much as the GPU.
};

/// The first to call makes the trial, while any others wait, and gets what the GPU throws. Nothing
/// that the trial computes is kept.
class GpuTrial {
 public:
  explicit GpuTrial(unsigned threads) : threads_(threads) {}

  // How many cores do as much as the GPU; infinity if it is far faster than all.
  [[nodiscard]] double gpu_in_cores(engine::Engine& gpu, Problem problem);
  [[nodiscard]] double gpu_in_cores(engine::CellEngine& gpu, const engine::CellProblem& problem,
                                    const engine::WeighedCells& cells,
                                    const engine::ControlBatch& controls);
  /// Does about so much work.
  using Attempt = std::function<Timing(double work)>;
  [[nodiscard]] double gpu_in_cores(const Attempt& on_gpu, const Attempt& on_a_core);

  /// For lanes that work on whole blocks, either all on the GPU or all on the cores. Throws SlowGpu
  /// if the cores are quicker.
  void require_fast(auto&&... contest) {
    const double cores = gpu_in_cores(contest...);
    if (cores < larger(threads_, least_cores_worth_feeding)) throw SlowGpu(cores);
  }

 private:
  [[nodiscard]] double measure(const Attempt& on_gpu, const Attempt& on_a_core) const;

  unsigned threads_;
  std::mutex mutex_;
  std::optional<double> gpu_in_cores_;
};

/// `gpu`, which its first cells put on trial. `problem` must outlive the result.
[[nodiscard]] std::unique_ptr<engine::CellEngine> on_trial(std::unique_ptr<engine::CellEngine> gpu,
                                                           const engine::CellProblem& problem,
                                                           unsigned threads);

/// For one cell and one control.
[[nodiscard]] double core_seconds_per_control(const engine::CellProblem& problem);

}  // namespace permsea::analysis
