// The threads of one rank that work on whole blocks, while its own thread stays free to talk.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "analysis/block_worker.hpp"
#include "analysis/work.hpp"

namespace permsea::analysis {

class Crew {
 public:
  /// `host` names the rank's machine in messages. `place.abandon` is set here.
  Crew(const WorkerKind& kind, Parcel setup, Workplace place, std::string host);
  ~Crew() { disband(); }
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  /// Queues `blocks`, and returns what has happened since the last call. It does not wait.
  [[nodiscard]] Receipt exchange(std::vector<NumberedParcel> blocks);

  /// Abandons what is unfinished, and waits for the threads.
  void disband();

  struct Account {
    Placement placement;      ///< As it is now, should a device have been lost.
    double busy_seconds = 0;  ///< While any lane worked.
    std::uint64_t permutations = 0;
    engine::DeviceTimes times;
  };
  /// Requires disband().
  [[nodiscard]] const Account& account() const { return account_; }

 private:
  void run();
  void work_until_failure();
  void work_in_lane(BlockWorker& worker, unsigned lane);
  void lose_device(const std::string& cause);
  void set_busy(bool busy);

  WorkerKind kind_;
  Parcel setup_;
  Workplace place_;
  std::string host_;
  std::atomic<bool> abandon_ = false;

  std::mutex mutex_;  ///< Guards the rest.
  std::condition_variable changed_;
  std::deque<NumberedParcel> queue_;
  Receipt receipt_;
  bool lane_failed_ = false;
  unsigned busy_lanes_ = 0;
  double busy_since_ = 0;
  Account account_;
  std::thread thread_;
};

}  // namespace permsea::analysis
