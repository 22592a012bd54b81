#include "analysis/devices/engine_pool.hpp"

namespace permsea::analysis {

class EnginePool::Loan {
 public:
  explicit Loan(EnginePool& pool) : pool_(pool) {
    std::unique_lock lock(pool.mutex_);
    pool.returned_.wait(lock, [&] { return !pool.free_.empty(); });
    engine_ = std::move(pool.free_.back());
    pool.free_.pop_back();
  }
  ~Loan() {
    const std::lock_guard lock(pool_.mutex_);
    pool_.free_.push_back(std::move(engine_));
    pool_.returned_.notify_one();
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  Engine* operator->() const { return engine_.get(); }

 private:
  EnginePool& pool_;
  std::unique_ptr<Engine> engine_;
};

void EnginePool::borrow(const std::function<void(Engine&)>& work) {
  work(*Loan(*this).operator->());
}

u64 EnginePool::run(const Problem& problem, Range range, Deadline deadline, Tally& tally) {
  return Loan(*this)->run(problem, range, deadline, tally);
}

std::vector<double> EnginePool::sample(const engine::SamplingBatch& batch) {
  return Loan(*this)->sample(batch);
}

engine::DeviceTimes EnginePool::times() const {
  engine::DeviceTimes all;
  for (const auto& engine : free_) {
    const engine::DeviceTimes times = engine->times();
    all.building += times.building / double(free_.size());
    all.transfers += times.transfers / double(free_.size());
    for (const auto& [name, seconds] : times.kernels) all.kernels[name] += seconds;
  }
  return all;
}

}  // namespace permsea::analysis
