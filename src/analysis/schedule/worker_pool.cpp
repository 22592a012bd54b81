#include "analysis/schedule/worker_pool.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "analysis/devices/gpu_trial.hpp"
#include "core/parallel.hpp"
#include "engine/opencl/driver_watch.hpp"

namespace permsea::analysis {

/// What the pool shares with its lanes. Those of a device that hung outlive the pool.
struct WorkerPool::SharedQueue {
  SharedQueue(const WorkerKind& of_workers, Bytes for_workers)
      : kind(of_workers), setup(std::move(for_workers)) {}

  const WorkerKind kind;
  const Bytes setup;
  std::atomic<bool> abandon = false;

  std::mutex mutex;  ///< Guards the rest, and the state of each session.
  std::condition_variable changed;
  std::deque<NumberedBlock> queue;
  BlockReport report;
  Account account;
};

/// The life of one worker: until the work is abandoned, or a lane fails.
class WorkerPool::Session {
 public:
  Session(std::shared_ptr<SharedQueue> shared, WorkerContext place)
      : shared_(std::move(shared)),
        place_(std::move(place)),
        in_progress_(shared_->kind.lanes(place_.placement)) {}

  void work() {
    const double began = now();
    const std::unique_ptr<BlockWorker> worker = shared_->kind.make(shared_->setup, place_);
    {
      const std::lock_guard lock(shared_->mutex);
      shared_->account.busy_seconds += now() - began;
      worker_ = worker.get();
    }
    try {
      parallel_for(in_progress_.size(), in_progress_.size(),
                   [&](std::size_t lane, unsigned) { work_in_lane(*worker, lane); });
    } catch (...) {
      settle_account();
      throw;
    }
    settle_account();
  }

  /// Queues the blocks that are being worked on again, and lets no lane deliver any more.
  void write_off() {
    const std::lock_guard lock(shared_->mutex);
    // Copied, since the lanes may still read them.
    for (const std::optional<NumberedBlock>& block : in_progress_) {
      if (!block) continue;
      shared_->queue.push_front(*block);
      set_busy(false);
    }
    if (worker_ != nullptr) shared_->account.permutations += worker_->permutations();
    written_off_ = ending_ = true;
    shared_->changed.notify_all();
  }

 private:
  void settle_account() {
    const std::lock_guard lock(shared_->mutex);
    shared_->account.permutations += worker_->permutations();
    shared_->account.times.add(worker_->times());
    worker_ = nullptr;
  }

  void work_in_lane(BlockWorker& worker, unsigned lane) {
    SharedQueue& shared = *shared_;
    std::unique_lock lock(shared.mutex);
    while (true) {
      shared.changed.wait(lock, [&] { return shared.abandon || ending_ || !shared.queue.empty(); });
      if (shared.abandon || ending_) return;
      NumberedBlock& block = in_progress_[lane].emplace(std::move(shared.queue.front()));
      shared.queue.pop_front();
      set_busy(true);
      lock.unlock();
      const double began = now();
      Bytes result;
      std::exception_ptr failure;
      try {
        result = worker.work(block.bytes, lane);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      if (written_off_) return;
      set_busy(false);
      NumberedBlock given = *std::exchange(in_progress_[lane], std::nullopt);
      if (failure) {
        shared.queue.push_front(std::move(given));
        ending_ = true;
        shared.changed.notify_all();
        std::rethrow_exception(failure);
      }
      shared.report.block_seconds = now() - began;
      shared.report.results.push_back({given.number, std::move(result)});
      lock.unlock();
      given = {};  // freeing a large block would hold up the others
      lock.lock();
    }
  }

  void set_busy(bool busy) {
    if (busy && busy_lanes_++ == 0) busy_since_ = now();
    if (!busy && --busy_lanes_ == 0) shared_->account.busy_seconds += now() - busy_since_;
  }

  std::shared_ptr<SharedQueue> shared_;
  WorkerContext place_;
  std::vector<std::optional<NumberedBlock>> in_progress_;  ///< By lane.
  const BlockWorker* worker_ = nullptr;                    ///< Until its work is in the account.
  bool ending_ = false;
  bool written_off_ = false;
  unsigned busy_lanes_ = 0;
  double busy_since_ = 0;
};

WorkerPool::WorkerPool(const WorkerKind& kind, Bytes setup, WorkerContext place, std::string host,
                       double device_timeout)
    : shared_(std::make_shared<SharedQueue>(kind, std::move(setup))),
      place_(std::move(place)),
      host_(std::move(host)),
      device_timeout_(device_timeout) {
  place_.abandon = &shared_->abandon;
  if (place_.placement.kind == Placement::Kind::none) return;
  shared_->report.lanes = kind.lanes(place_.placement);
  thread_ = std::thread([this] {
    const Failure failure = attempt([&] { run(); });
    const std::lock_guard lock(shared_->mutex);
    shared_->report.error = failure;
  });
}

BlockReport WorkerPool::exchange(std::vector<NumberedBlock> blocks) {
  const std::lock_guard lock(shared_->mutex);
  for (NumberedBlock& block : blocks) shared_->queue.push_back(std::move(block));
  if (!blocks.empty()) shared_->changed.notify_all();
  BlockReport& report = shared_->report;
  return std::exchange(report, {.lanes = report.lanes, .block_seconds = report.block_seconds});
}

WorkerPool::Account WorkerPool::stop_workers() {
  {
    const std::lock_guard lock(shared_->mutex);
    shared_->abandon = true;
  }
  shared_->changed.notify_all();
  if (thread_.joinable()) thread_.join();
  // The lanes of a device that hung may still wake, and add to the account.
  const std::lock_guard lock(shared_->mutex);
  shared_->account.placement = place_.placement;
  return shared_->account;
}

void WorkerPool::run() {
  {
    std::unique_lock lock(shared_->mutex);
    shared_->changed.wait(lock, [&] { return shared_->abandon || !shared_->queue.empty(); });
  }
  while (!shared_->abandon && place_.placement.kind != Placement::Kind::none) {
    try {
      run_session();
    } catch (const SlowGpu& slow) {
      leave_slow_gpu(slow.cores);
    } catch (const RunError& error) {
      if (place_.placement.kind != Placement::Kind::opencl) throw;
      lose_device(error.what());
    }
  }
}

void WorkerPool::run_session() {
  const auto session = std::make_shared<Session>(shared_, place_);
  if (place_.placement.kind == Placement::Kind::cpu) return session->work();
  try {
    std::make_shared<engine::DriverWatch>(device_timeout_)->run([session] { session->work(); });
  } catch (const engine::DriverHung&) {
    session->write_off();
    throw;
  }
}

void WorkerPool::leave_slow_gpu(double cores) {
  const std::lock_guard lock(shared_->mutex);
  Placement& placement = place_.placement;
  shared_->report.status.choice = bring_in_cores(placement, host_, cores, false);
  placement.kind = Placement::Kind::cpu;
  shared_->report.lanes = shared_->kind.lanes(placement);
}

void WorkerPool::lose_device(const std::string& cause) {
  const std::lock_guard lock(shared_->mutex);
  Placement& placement = place_.placement;
  shared_->report.status.failure = give_up_device(placement, host_, cause);
  shared_->report.lanes =
      placement.kind == Placement::Kind::none ? 0 : shared_->kind.lanes(placement);
}

}  // namespace permsea::analysis
