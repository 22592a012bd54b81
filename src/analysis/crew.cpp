#include "analysis/crew.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "analysis/gpu_trial.hpp"
#include "core/parallel.hpp"
#include "engine/opencl/driver_watch.hpp"

namespace permsea::analysis {

/// What the crew shares with its lanes. Those of a device that hung outlive the crew.
struct Crew::Desk {
  Desk(const WorkerKind& of_workers, Parcel for_workers)
      : kind(of_workers), setup(std::move(for_workers)) {}

  const WorkerKind kind;
  const Parcel setup;
  std::atomic<bool> abandon = false;

  std::mutex mutex;  ///< Guards the rest, and the state of each shift.
  std::condition_variable changed;
  std::deque<NumberedParcel> queue;
  Receipt receipt;
  Account account;
};

/// The life of one worker: until the work is abandoned, or a lane fails.
class Crew::Shift {
 public:
  Shift(std::shared_ptr<Desk> desk, Workplace place)
      : desk_(std::move(desk)),
        place_(std::move(place)),
        in_hand_(desk_->kind.lanes(place_.placement)) {}

  void work() {
    const double began = now();
    const std::unique_ptr<BlockWorker> worker = desk_->kind.make(desk_->setup, place_);
    {
      const std::lock_guard lock(desk_->mutex);
      desk_->account.busy_seconds += now() - began;
      worker_ = worker.get();
    }
    try {
      parallel_for(in_hand_.size(), in_hand_.size(),
                   [&](std::size_t lane, unsigned) { work_in_lane(*worker, lane); });
    } catch (...) {
      settle_account();
      throw;
    }
    settle_account();
  }

  /// Queues the blocks in hand again, and lets no lane deliver any more.
  void write_off() {
    const std::lock_guard lock(desk_->mutex);
    // Copied, since the lanes may still read them.
    for (const std::optional<NumberedParcel>& block : in_hand_) {
      if (!block) continue;
      desk_->queue.push_front(*block);
      set_busy(false);
    }
    if (worker_ != nullptr) desk_->account.permutations += worker_->permutations();
    written_off_ = ending_ = true;
    desk_->changed.notify_all();
  }

 private:
  void settle_account() {
    const std::lock_guard lock(desk_->mutex);
    desk_->account.permutations += worker_->permutations();
    desk_->account.times = worker_->times();
    worker_ = nullptr;
  }

  void work_in_lane(BlockWorker& worker, unsigned lane) {
    Desk& desk = *desk_;
    std::unique_lock lock(desk.mutex);
    while (true) {
      desk.changed.wait(lock, [&] { return desk.abandon || ending_ || !desk.queue.empty(); });
      if (desk.abandon || ending_) return;
      NumberedParcel& block = in_hand_[lane].emplace(std::move(desk.queue.front()));
      desk.queue.pop_front();
      set_busy(true);
      lock.unlock();
      const double began = now();
      Parcel result;
      std::exception_ptr failure;
      try {
        result = worker.work(block.parcel, lane);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      if (written_off_) return;
      set_busy(false);
      NumberedParcel given = *std::exchange(in_hand_[lane], std::nullopt);
      if (failure) {
        desk.queue.push_front(std::move(given));
        ending_ = true;
        desk.changed.notify_all();
        std::rethrow_exception(failure);
      }
      desk.receipt.block_seconds = now() - began;
      desk.receipt.results.push_back({given.number, std::move(result)});
      lock.unlock();
      given = {};  // freeing a large block would hold up the others
      lock.lock();
    }
  }

  void set_busy(bool busy) {
    if (busy && busy_lanes_++ == 0) busy_since_ = now();
    if (!busy && --busy_lanes_ == 0) desk_->account.busy_seconds += now() - busy_since_;
  }

  std::shared_ptr<Desk> desk_;
  Workplace place_;
  std::vector<std::optional<NumberedParcel>> in_hand_;  ///< By lane.
  const BlockWorker* worker_ = nullptr;                 ///< Until its work is in the account.
  bool ending_ = false;
  bool written_off_ = false;
  unsigned busy_lanes_ = 0;
  double busy_since_ = 0;
};

Crew::Crew(const WorkerKind& kind, Parcel setup, Workplace place, std::string host,
           double device_timeout)
    : desk_(std::make_shared<Desk>(kind, std::move(setup))),
      place_(std::move(place)),
      host_(std::move(host)),
      device_timeout_(device_timeout) {
  place_.abandon = &desk_->abandon;
  if (place_.placement.kind == Placement::Kind::none) return;
  desk_->receipt.lanes = kind.lanes(place_.placement);
  thread_ = std::thread([this] {
    const Failure failure = attempt([&] { run(); });
    const std::lock_guard lock(desk_->mutex);
    desk_->receipt.error = failure;
  });
}

Receipt Crew::exchange(std::vector<NumberedParcel> blocks) {
  const std::lock_guard lock(desk_->mutex);
  for (NumberedParcel& block : blocks) desk_->queue.push_back(std::move(block));
  if (!blocks.empty()) desk_->changed.notify_all();
  Receipt& receipt = desk_->receipt;
  return std::exchange(receipt, {.lanes = receipt.lanes, .block_seconds = receipt.block_seconds});
}

void Crew::disband() {
  {
    const std::lock_guard lock(desk_->mutex);
    desk_->abandon = true;
  }
  desk_->changed.notify_all();
  if (thread_.joinable()) thread_.join();
  desk_->account.placement = place_.placement;
}

const Crew::Account& Crew::account() const { return desk_->account; }

void Crew::run() {
  {
    std::unique_lock lock(desk_->mutex);
    desk_->changed.wait(lock, [&] { return desk_->abandon || !desk_->queue.empty(); });
  }
  while (!desk_->abandon && place_.placement.kind != Placement::Kind::none) {
    try {
      work_a_shift();
    } catch (const SlowGpu& slow) {
      leave_slow_gpu(slow.cores);
    } catch (const RunError& error) {
      if (place_.placement.kind != Placement::Kind::opencl) throw;
      lose_device(error.what());
    }
  }
}

void Crew::work_a_shift() {
  const auto shift = std::make_shared<Shift>(desk_, place_);
  if (place_.placement.kind == Placement::Kind::cpu) return shift->work();
  try {
    std::make_shared<engine::DriverWatch>(device_timeout_)->run([shift] { shift->work(); });
  } catch (const engine::DriverHung&) {
    shift->write_off();
    throw;
  }
}

void Crew::leave_slow_gpu(double cores) {
  const std::lock_guard lock(desk_->mutex);
  Placement& placement = place_.placement;
  desk_->receipt.choice = bring_in_cores(placement, host_, cores, false);
  placement.kind = Placement::Kind::cpu;
  desk_->receipt.lanes = desk_->kind.lanes(placement);
}

void Crew::lose_device(const std::string& cause) {
  const std::lock_guard lock(desk_->mutex);
  Placement& placement = place_.placement;
  desk_->receipt.failure = give_up_device(placement, host_, cause);
  desk_->receipt.lanes = placement.kind == Placement::Kind::none ? 0 : desk_->kind.lanes(placement);
}

}  // namespace permsea::analysis
