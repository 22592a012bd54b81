// What `device=auto` makes of a GPU: it times the first permutations, and then works on the GPU,
// on the rank's cores, or on both. The choice affects speed only.
#pragma once

#include <memory>

#include "analysis/devices/gpu_trial.hpp"

namespace permsea::analysis {

class AutoEngine final : public engine::Engine {
 public:
  enum class Choice { undecided, gpu, both, cores };

  AutoEngine(std::unique_ptr<Engine> gpu, unsigned threads);

  u64 run(const Problem& problem, Range range, Deadline deadline, Tally& tally) override;
  [[nodiscard]] std::vector<double> sample(const engine::SamplingBatch& batch) override;
  [[nodiscard]] engine::DeviceTimes times() const override { return gpu_->times(); }

  [[nodiscard]] Choice choice() const { return choice_; }
  /// How many cores do as much as the GPU. Requires that cores were chosen, alone or beside it.
  [[nodiscard]] double gpu_in_cores() const { return gpu_in_cores_; }

 private:
  // Each does a part of `range` from its start, and returns how much.
  [[nodiscard]] u64 step(const Problem& problem, Range range, Deadline deadline, Tally& tally);
  [[nodiscard]] u64 time_gpu(const Problem& problem, Range range, Tally& tally);
  [[nodiscard]] u64 time_cores(const Problem& problem, Range range, Deadline deadline,
                               Tally& tally);
  [[nodiscard]] u64 share(const Problem& problem, Range range, Deadline deadline, Tally& tally);
  [[nodiscard]] u64 on_cores(const Problem& problem, Range range, Deadline deadline, Tally& tally);
  /// Does all of `range`, and returns its time in kernels.
  Timing on_gpu(const Problem& problem, Range range, Tally& tally);

  std::unique_ptr<Engine> gpu_;
  unsigned threads_;
  std::unique_ptr<Engine> cores_;  ///< Made once the GPU has proved slow.
  Choice choice_ = Choice::undecided;
  double kernel_speed_ = 0;  ///< Of the latest trial; 0 before the first.
  Timing gpu_trial_;
  Timing cores_trial_;
  // Permutations a second, with the time between kernels counted too.
  double gpu_speed_ = 0;
  double cores_speed_ = 0;
  double gpu_in_cores_ = 0;
};

}  // namespace permsea::analysis
