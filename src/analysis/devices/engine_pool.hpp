// Several engines as one that any number of threads may call: each call borrows a free one.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/engine.hpp"

namespace permsea::analysis {

class EnginePool final : public engine::Engine {
 public:
  explicit EnginePool(std::vector<std::unique_ptr<Engine>> engines) : free_(std::move(engines)) {}

  u64 run(const Problem& problem, Range range, Deadline deadline, Tally& tally) override;
  [[nodiscard]] std::vector<double> sample(const engine::SamplingBatch& batch) override;

  /// Keeps one engine for all of `work`, and with it what that engine has prepared.
  void borrow(const std::function<void(Engine&)>& work);

  /// Requires that no call is under way. The engines build and copy at once, so those times are
  /// their means. Kernels' times are summed, though they too may overlap.
  [[nodiscard]] engine::DeviceTimes times() const override;

 private:
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::unique_ptr<Engine>> free_;
};

}  // namespace permsea::analysis
