// Deals whole blocks to the ranks as they have room, and passes their results on in order. Reading,
// working and appending overlap, and only a few blocks for each lane are in memory at a time.
#pragma once

#include <functional>
#include <optional>

#include "analysis/schedule/block_worker.hpp"
#include "analysis/schedule/supervisor.hpp"

namespace permsea::analysis {

/// Its functions run on rank 0. `next` has a thread of its own, and so have `take` and `save`
/// together, so the two may run at once. Only `next` and `take` are required.
struct BlockJob {
  WorkerKind worker;
  Bytes setup;  ///< What every worker is made from.

  /// The next block, or nothing after the last. `lanes` is their number over all ranks.
  std::function<std::optional<Bytes>(std::size_t lanes)> next = {};
  /// Gets each block's result, in the order of `next`.
  std::function<void(Bytes result)> take = {};
  /// Must make all that was taken survive a crash, or start to. Called every
  /// Supervision::checkpoint_every seconds, and before a stop, but not after the last block.
  std::function<void()> save = {};
  /// Called often, on the caller's thread, for Supervision::on_progress.
  std::function<Progress()> progress = {};
};

/// The ranks of a run, placed once for any number of jobs. It works with any Executor, so also
/// without MPI.
class BlockScheduler {
 public:
  /// The arguments must outlive this.
  BlockScheduler(Executor& executor, JobSize size, const Supervision& supervision, Notices& notices)
      : supervisor_(executor, size, supervision, notices) {}

  /// Does the whole job. Throws Cancelled, OutOfTime or NoDeviceLeft, after saving; blocks that
  /// were not yet taken are dropped. The time limit waits for the first block, so that a job that
  /// is always stopped still advances, and a signal waits for it briefly. Also throws what a worker
  /// or `job` throws.
  void deal(const BlockJob& job);

 private:
  Supervisor supervisor_;
};

}  // namespace permsea::analysis
