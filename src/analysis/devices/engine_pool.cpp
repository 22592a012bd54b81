#include "analysis/devices/engine_pool.hpp"

namespace permsea::analysis {

void EnginePool::borrow(const std::function<void(Engine&)>& work) {
  const auto give_back = [this](Engine* lent) {
    const std::lock_guard lock(mutex_);
    free_.emplace_back(lent);
    returned_.notify_one();
  };
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return !free_.empty(); });
  const std::unique_ptr<Engine, decltype(give_back)> engine(free_.back().release(), give_back);
  free_.pop_back();
  lock.unlock();
  work(*engine);
}

u64 EnginePool::run(const Problem& problem, Range range, Deadline deadline, Tally& tally) {
  u64 done = 0;
  borrow([&](Engine& engine) { done = engine.run(problem, range, deadline, tally); });
  return done;
}

std::vector<double> EnginePool::sample(const engine::SamplingBatch& batch) {
  std::vector<double> samples;
  borrow([&](Engine& engine) { samples = engine.sample(batch); });
  return samples;
}

engine::DeviceTimes EnginePool::times() const {
  engine::DeviceTimes all;
  for (const auto& engine : free_) all.add(engine->times());
  all.building /= double(free_.size());
  all.transfers /= double(free_.size());
  return all;
}

}  // namespace permsea::analysis
