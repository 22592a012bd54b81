// The threads of one rank that work on whole blocks, while its own thread stays free to talk.
#pragma once

#include <memory>
#include <thread>

#include "analysis/schedule/block_worker.hpp"
#include "analysis/schedule/work.hpp"

namespace permsea::analysis {

class WorkerPool {
 public:
  /// `host` names the rank's machine in messages. `place.abandon` is set here.
  WorkerPool(const WorkerKind& kind, Bytes setup, WorkerContext place, std::string host,
             double device_timeout);
  ~WorkerPool() { stop_workers(); }
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  /// Queues `blocks`, and returns what has happened since the last call. It does not wait.
  [[nodiscard]] BlockReport exchange(std::vector<NumberedBlock> blocks);

  struct Account {
    Placement placement;      ///< As it is now, should a device have been lost.
    double busy_seconds = 0;  ///< While any lane worked.
    std::uint64_t permutations = 0;
    engine::DeviceTimes times;
  };
  /// Abandons what is unfinished, and waits for the threads, except those of a device that hung.
  Account stop_workers();

 private:
  struct SharedQueue;
  class Session;

  void run();
  void run_session();
  void leave_slow_gpu(double cores);
  void lose_device(const std::string& cause);

  std::shared_ptr<SharedQueue> shared_;
  WorkerContext place_;
  std::string host_;
  double device_timeout_;
  std::thread thread_;
};

}  // namespace permsea::analysis
