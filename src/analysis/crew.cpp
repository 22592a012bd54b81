#include "analysis/crew.hpp"

#include <utility>

#include "core/parallel.hpp"

namespace permsea::analysis {

Crew::Crew(const WorkerKind& kind, Parcel setup, Workplace place, std::string host)
    : kind_(kind), setup_(std::move(setup)), place_(std::move(place)), host_(std::move(host)) {
  place_.abandon = &abandon_;
  if (place_.placement.kind == Placement::Kind::none) return;
  receipt_.lanes = kind_.lanes(place_.placement);
  thread_ = std::thread([this] {
    const Failure failure = attempt([&] { run(); });
    const std::lock_guard lock(mutex_);
    receipt_.error = failure;
  });
}

Receipt Crew::exchange(std::vector<NumberedParcel> blocks) {
  const std::lock_guard lock(mutex_);
  for (NumberedParcel& block : blocks) queue_.push_back(std::move(block));
  if (!blocks.empty()) changed_.notify_all();
  return std::exchange(receipt_,
                       {.lanes = receipt_.lanes, .block_seconds = receipt_.block_seconds});
}

void Crew::disband() {
  {
    const std::lock_guard lock(mutex_);
    abandon_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
  account_.placement = place_.placement;
}

void Crew::run() {
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return abandon_ || !queue_.empty(); });
  }
  while (!abandon_ && place_.placement.kind != Placement::Kind::none) {
    try {
      work_until_failure();
    } catch (const RunError& error) {
      if (place_.placement.kind != Placement::Kind::opencl) throw;
      lose_device(error.what());
    }
  }
}

void Crew::work_until_failure() {
  const double began = now();
  const std::unique_ptr<BlockWorker> worker = kind_.make(setup_, place_);
  account_.busy_seconds += now() - began;
  const auto settle_account = [&] {
    account_.permutations += worker->permutations();
    account_.times = worker->times();
  };
  const unsigned lanes = kind_.lanes(place_.placement);
  try {
    parallel_for(lanes, lanes, [&](std::size_t lane, unsigned) { work_in_lane(*worker, lane); });
  } catch (...) {
    settle_account();
    throw;
  }
  settle_account();
}

void Crew::work_in_lane(BlockWorker& worker, unsigned lane) {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return abandon_ || lane_failed_ || !queue_.empty(); });
    if (abandon_ || lane_failed_) return;
    NumberedParcel block = std::move(queue_.front());
    queue_.pop_front();
    set_busy(true);
    lock.unlock();
    const double began = now();
    try {
      block.parcel = worker.work(block.parcel, lane);
    } catch (...) {
      lock.lock();
      set_busy(false);
      queue_.push_front(std::move(block));
      lane_failed_ = true;
      changed_.notify_all();
      throw;
    }
    lock.lock();
    set_busy(false);
    receipt_.block_seconds = now() - began;
    receipt_.results.push_back(std::move(block));
  }
}

void Crew::set_busy(bool busy) {
  if (busy && busy_lanes_++ == 0) busy_since_ = now();
  if (!busy && --busy_lanes_ == 0) account_.busy_seconds += now() - busy_since_;
}

void Crew::lose_device(const std::string& cause) {
  const std::lock_guard lock(mutex_);
  Placement& placement = place_.placement;
  receipt_.failure = give_up_device(placement, host_, cause);
  receipt_.lanes = placement.kind == Placement::Kind::none ? 0 : kind_.lanes(placement);
  lane_failed_ = false;
}

}  // namespace permsea::analysis
