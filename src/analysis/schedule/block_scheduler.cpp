#include "analysis/schedule/block_scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <utility>

namespace permsea::analysis {
namespace {

/// No new block is dealt while this much waits for a slow block, or for the disk.
constexpr std::size_t most_waiting_bytes = std::size_t{256} << 20;
/// How long a signal waits for a run's first block.
constexpr double grace_seconds = 2;

/// The threads that read blocks ahead, and that pass results on in order.
class OrderedPipeline {
 public:
  OrderedPipeline(const BlockJob& job, std::size_t lanes, double save_every) : job_(job) {
    reading_ = std::async(std::launch::async, [this, lanes] { read(lanes); });
    taking_ = std::async(std::launch::async, [this, save_every] { take(save_every); });
  }
  ~OrderedPipeline() { halt(); }
  OrderedPipeline(const OrderedPipeline&) = delete;
  OrderedPipeline& operator=(const OrderedPipeline&) = delete;

  /// Nothing if none is ready. With `as_spare`, also if the job is about to end, since a block that
  /// waits on a busy rank would then keep an idle one from it.
  std::optional<NumberedBlock> next(bool as_spare) {
    const std::lock_guard lock(mutex_);
    if (ready_.empty() || waiting_bytes_ > most_waiting_bytes || (as_spare && all_read_))
      return std::nullopt;
    NumberedBlock block = std::move(ready_.front());
    ready_.pop_front();
    changed_.notify_all();
    return block;
  }

  void add(NumberedBlock result) {
    const std::lock_guard lock(mutex_);
    waiting_bytes_ += result.bytes.size();
    waiting_.emplace(result.number, std::move(result.bytes));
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
    while (std::optional<Bytes> block = job_.next(lanes)) {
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
      Bytes result = std::move(waiting_.extract(taken_).mapped());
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
  std::deque<NumberedBlock> ready_;
  std::map<u64, Bytes> waiting_;
  std::size_t waiting_bytes_ = 0;
  u64 read_ = 0;
  u64 taken_ = 0;
  bool all_read_ = false;
  bool halted_ = false;
  // Last, so that the threads are waited for before anything else is destroyed.
  std::future<void> reading_;
  std::future<void> taking_;
};

class Distribution {
 public:
  Distribution(const BlockJob& job, Supervisor& supervisor)
      : job_(job), supervisor_(supervisor), executor_(supervisor.executor) {}

  void run() {
    const Supervision& supervision = supervisor_.supervision;
    for (const BlockReport& report :
         executor_.exchange(std::vector<std::vector<NumberedBlock>>(supervisor_.ranks()), 0)) {
      supervisor_.hear(ranks_.size(), report.status);
      ranks_.push_back({report.lanes});
    }
    OrderedPipeline pipeline(job_, lanes(), supervision.checkpoint_every);
    for (double pause = 0; !pipeline.is_finished_within(pause);) {
      if (job_.progress && supervision.on_progress) supervision.on_progress(job_.progress());
      stop_if_due(pipeline);
      pause = pause_between_exchanges();
      std::vector<BlockReport> reports = executor_.exchange(deal(pipeline), pause);
      for (std::size_t rank = 0; rank < ranks_.size(); ++rank)
        settle(rank, std::move(reports[rank]), pipeline);
    }
  }

 private:
  struct Rank {
    unsigned lanes = 0;  ///< 0 if it does no work.
    double block_seconds = 0;
    std::size_t blocks = 0;  ///< That it has been dealt, and has not finished.
    /// Those blocks, for other ranks to do should it drop out.
    std::map<u64, Bytes> copies = {};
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
  std::vector<std::vector<NumberedBlock>> deal(OrderedPipeline& pipeline) {
    std::vector<std::vector<NumberedBlock>> assignments(ranks_.size());
    for (const bool as_spare : {false, true}) {
      for (bool dealt = true; std::exchange(dealt, false);) {
        for (std::size_t i = 0; i < ranks_.size(); ++i) {
          Rank& rank = ranks_[i];
          if (rank.blocks >= rank.lanes + (as_spare ? ceil_div(rank.lanes, 3) : 0)) continue;
          std::optional<NumberedBlock> block = next(pipeline, as_spare);
          if (!block) break;
          ++rank.blocks;
          if (ranks_.size() > 1) rank.copies.emplace(block->number, block->bytes);
          assignments[i].push_back(std::move(*block));
          dealt = true;
        }
      }
    }
    return assignments;
  }

  std::optional<NumberedBlock> next(OrderedPipeline& pipeline, bool as_spare) {
    if (orphans_.empty()) return pipeline.next(as_spare);
    auto orphan = orphans_.extract(orphans_.begin());
    return NumberedBlock{orphan.key(), std::move(orphan.mapped())};
  }

  void settle(std::size_t number, BlockReport report, OrderedPipeline& pipeline) {
    Rank& rank = ranks_[number];
    if (report.error.status != ExitStatus::done) {
      throw Error(report.error.status,
                  (number == 0 ? "" : fmt::format("rank {}: ", number)) + report.error.text);
    }
    for (NumberedBlock& result : report.results) {
      --rank.blocks;
      rank.copies.erase(result.number);
      pipeline.add(std::move(result));
    }
    rank.lanes = report.lanes;
    rank.block_seconds = report.block_seconds;
    if (rank.lanes == 0) orphans_.merge(rank.copies);
    supervisor_.hear(number, report.status);
  }

  void stop_if_due(OrderedPipeline& pipeline) {
    const bool advanced = pipeline.has_advanced();
    const double stop_at = supervisor_.stop_asked_at() + (advanced ? 0 : grace_seconds);
    const bool late = advanced && supervisor_.seconds_to_limit() == 0;
    if (supervisor_.any_rank_works() && now() < stop_at && !late) return;
    const During during(executor_.clock(), Stage::write);
    pipeline.stop_and_save();
    supervisor_.give_up();
  }

  const BlockJob& job_;
  Supervisor& supervisor_;
  Executor& executor_;
  std::vector<Rank> ranks_;
  std::map<u64, Bytes> orphans_;  ///< The blocks of ranks that have dropped out.
  double began_ = now();
};

}  // namespace

void BlockScheduler::deal(const BlockJob& job) {
  Executor& executor = supervisor_.executor;
  const During during(executor.clock(), Stage::wait);
  executor.start_workers(job.worker, job.setup);
  try {
    Distribution(job, supervisor_).run();
  } catch (...) {
    executor.stop_workers();
    throw;
  }
  executor.stop_workers();
}

}  // namespace permsea::analysis
