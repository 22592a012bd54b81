#include "analysis/block_dealing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <utility>

#include "analysis/rounds.hpp"

namespace permsea::analysis {
namespace {

/// No new block is dealt while this much waits for a slow block, or for the disk.
constexpr std::size_t most_waiting_bytes = std::size_t{256} << 20;
/// How long a signal waits for a run's first block.
constexpr double grace_seconds = 2;

/// The threads that read blocks ahead, and that hand results on in order.
class Conveyor {
 public:
  Conveyor(const BlockJob& job, std::size_t lanes, double save_every) : job_(job) {
    reading_ = std::async(std::launch::async, [this, lanes] { read(lanes); });
    taking_ = std::async(std::launch::async, [this, save_every] { take(save_every); });
  }
  ~Conveyor() { halt(); }
  Conveyor(const Conveyor&) = delete;
  Conveyor& operator=(const Conveyor&) = delete;

  /// Nothing if none is ready. With `as_spare`, also if the job is about to end, since a block that
  /// waits on a busy rank would then keep an idle one from it.
  std::optional<NumberedParcel> next(bool as_spare) {
    const std::lock_guard lock(mutex_);
    if (ready_.empty() || waiting_bytes_ > most_waiting_bytes || (as_spare && all_read_))
      return std::nullopt;
    NumberedParcel block = std::move(ready_.front());
    ready_.pop_front();
    changed_.notify_all();
    return block;
  }

  void add(NumberedParcel result) {
    const std::lock_guard lock(mutex_);
    waiting_bytes_ += result.parcel.size();
    waiting_.emplace(result.number, std::move(result.parcel));
    changed_.notify_all();
  }

  /// Waits at most `seconds` for the last result to be taken. Throws what the job has thrown.
  bool is_finished_within(double seconds) {
    for (std::future<void>* thread : {&reading_, &taking_}) {
      if (thread->valid() && thread->wait_for(std::chrono::seconds(0)) == std::future_status::ready)
        thread->get();
    }
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, std::chrono::duration<double>(seconds),
                             [&] { return all_read_ && taken_ == read_; });
  }

  [[nodiscard]] bool has_advanced() {
    const std::lock_guard lock(mutex_);
    return taken_ > 0;
  }

  /// Takes the results whose turn has come, and saves.
  void stop_and_save() {
    halt();
    if (taking_.valid()) taking_.get();
    for (; waiting_.contains(taken_); ++taken_) job_.take(std::move(waiting_[taken_]));
    if (job_.save) job_.save();
  }

 private:
  void halt() {
    const std::lock_guard lock(mutex_);
    halted_ = true;
    changed_.notify_all();
  }

  void read(std::size_t lanes) {
    while (std::optional<Parcel> block = job_.next(lanes)) {
      std::unique_lock lock(mutex_);
      ready_.push_back({read_++, std::move(*block)});
      changed_.wait(lock, [&] { return halted_ || ready_.size() <= lanes; });
      if (halted_) return;
    }
    const std::lock_guard lock(mutex_);
    all_read_ = true;
    changed_.notify_all();
  }

  void take(double save_every) {
    double last_saved = now();
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return halted_ || waiting_.contains(taken_); });
      if (halted_) return;
      Parcel result = std::move(waiting_.extract(taken_).mapped());
      waiting_bytes_ -= result.size();
      const bool is_last = all_read_ && taken_ + 1 == read_;
      lock.unlock();
      job_.take(std::move(result));
      if (job_.save && !is_last && now() - last_saved >= save_every) {
        job_.save();
        last_saved = now();
      }
      lock.lock();
      ++taken_;
      changed_.notify_all();
    }
  }

  const BlockJob& job_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<NumberedParcel> ready_;
  std::map<u64, Parcel> waiting_;
  std::size_t waiting_bytes_ = 0;
  u64 read_ = 0;
  u64 taken_ = 0;
  bool all_read_ = false;
  bool halted_ = false;
  // Last, so that the threads are waited for before anything else is destroyed.
  std::future<void> reading_;
  std::future<void> taking_;
};

class Dealing {
 public:
  Dealing(const BlockJob& job, Executor& executor, const Supervision& supervision, Notices& notices)
      : job_(job), executor_(executor), supervision_(supervision), notices_(notices) {}

  void run(std::size_t ranks) {
    for (const Receipt& receipt :
         executor_.exchange(std::vector<std::vector<NumberedParcel>>(ranks), 0))
      ranks_.push_back({receipt.lanes});
    Conveyor conveyor(job_, lanes(), supervision_.checkpoint_every);
    for (double pause = 0; !conveyor.is_finished_within(pause);) {
      if (job_.progress && supervision_.on_progress) supervision_.on_progress(job_.progress());
      stop_if_due(conveyor);
      pause = pause_between_exchanges();
      std::vector<Receipt> receipts = executor_.exchange(deal(conveyor), pause);
      for (std::size_t rank = 0; rank < ranks_.size(); ++rank)
        settle(rank, std::move(receipts[rank]), conveyor);
    }
  }

 private:
  struct Rank {
    unsigned lanes = 0;  ///< 0 if it does no work.
    double block_seconds = 0;
    std::size_t blocks = 0;  ///< That it has been dealt, and has not finished.
    /// Those blocks, for other ranks to do should it drop out.
    std::map<u64, Parcel> copies = {};
  };

  [[nodiscard]] std::size_t lanes() const {
    std::size_t all = 0;
    for (const Rank& rank : ranks_) all += rank.lanes;
    return all;
  }

  /// Short enough that no rank runs out of spare blocks, as every exchange takes from the work.
  [[nodiscard]] double pause_between_exchanges() const {
    double quickest = now() - began_;
    for (const Rank& rank : ranks_) {
      if (rank.lanes > 0 && rank.block_seconds > 0)
        quickest = std::min(quickest, rank.block_seconds);
    }
    return std::clamp(quickest / 12, 0.001, ranks_.size() == 1 ? 0.005 : 0.05);
  }

  /// A block for each idle lane first, and then spares, rank by rank in turn.
  std::vector<std::vector<NumberedParcel>> deal(Conveyor& conveyor) {
    std::vector<std::vector<NumberedParcel>> hands(ranks_.size());
    for (const bool as_spare : {false, true}) {
      for (bool dealt = true; std::exchange(dealt, false);) {
        for (std::size_t i = 0; i < ranks_.size(); ++i) {
          Rank& rank = ranks_[i];
          if (rank.blocks >= rank.lanes + (as_spare ? ceil_div(rank.lanes, 3) : 0)) continue;
          std::optional<NumberedParcel> block = next(conveyor, as_spare);
          if (!block) break;
          ++rank.blocks;
          if (ranks_.size() > 1) rank.copies.emplace(block->number, block->parcel);
          hands[i].push_back(std::move(*block));
          dealt = true;
        }
      }
    }
    return hands;
  }

  std::optional<NumberedParcel> next(Conveyor& conveyor, bool as_spare) {
    if (orphans_.empty()) return conveyor.next(as_spare);
    auto orphan = orphans_.extract(orphans_.begin());
    return NumberedParcel{orphan.key(), std::move(orphan.mapped())};
  }

  void settle(std::size_t number, Receipt receipt, Conveyor& conveyor) {
    Rank& rank = ranks_[number];
    if (receipt.error.status != ExitStatus::done) {
      throw Error(receipt.error.status,
                  (number == 0 ? "" : fmt::format("rank {}: ", number)) + receipt.error.text);
    }
    for (NumberedParcel& result : receipt.results) {
      --rank.blocks;
      rank.copies.erase(result.number);
      conveyor.add(std::move(result));
    }
    rank.lanes = receipt.lanes;
    rank.block_seconds = receipt.block_seconds;
    if (receipt.stop) stop_heard_ = std::min(stop_heard_, now());
    if (!receipt.choice.empty()) notices_.note("slow-gpu", {}, receipt.choice);
    if (receipt.failure.empty()) return;
    if (rank.lanes == 0) orphans_.merge(rank.copies);
    last_failure_ = device_loss(number, receipt.failure);
    if (lanes() > 0) warn_of_device_loss(last_failure_, rank.lanes == 0, notices_);
  }

  void stop_if_due(Conveyor& conveyor) {
    if (supervision_.stop) stop_heard_ = std::min(stop_heard_, now());
    const bool advanced = conveyor.has_advanced();
    const bool cancelled = now() >= stop_heard_ + (advanced ? 0 : grace_seconds);
    const bool late = advanced && now() >= executor_.clock().started() + supervision_.time_limit;
    if (lanes() > 0 && !cancelled && !late) return;
    const During during(executor_.clock(), Stage::write);
    conveyor.stop_and_save();
    if (lanes() == 0) throw NoDeviceLeft(last_failure_);
    if (stop_heard_ != never) throw Cancelled();
    throw OutOfTime();
  }

  const BlockJob& job_;
  Executor& executor_;
  const Supervision& supervision_;
  Notices& notices_;
  std::vector<Rank> ranks_;
  std::map<u64, Parcel> orphans_;  ///< The blocks of ranks that have dropped out.
  std::string last_failure_;
  double began_ = now();
  double stop_heard_ = never;  ///< When.
};

}  // namespace

Team::Team(Executor& executor, JobSize size, const Supervision& supervision, Notices& notices)
    : executor_(executor),
      supervision_(supervision),
      notices_(notices),
      ranks_(place_all(executor, size, supervision, notices).size()) {}

void Team::deal(const BlockJob& job) {
  const During during(executor_.clock(), Stage::wait);
  executor_.hire(job.worker, job.setup);
  try {
    Dealing(job, executor_, supervision_, notices_).run(ranks_);
  } catch (...) {
    executor_.disband();
    throw;
  }
  executor_.disband();
}

}  // namespace permsea::analysis
