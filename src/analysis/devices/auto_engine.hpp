// What `device=auto` makes of a GPU: it holds a GpuTrial, and then works on the GPU,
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
  void choose(const Problem& problem);
  /// Does a part of `range` from its start, and returns how much.
  [[nodiscard]] u64 share(const Problem& problem, Range range, Deadline deadline, Tally& tally);

  std::unique_ptr<Engine> gpu_;
  unsigned threads_;
  std::unique_ptr<Engine> cores_;  ///< Made once the GPU has proved slow.
  Choice choice_ = Choice::undecided;
  // Work a second, with the time between kernels counted too.
  double gpu_speed_ = 0;
  double cores_speed_ = 0;
  double gpu_in_cores_ = 0;
};

}  // namespace permsea::analysis
