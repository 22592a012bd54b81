// The threads of one rank that work on whole blocks, while its own thread stays free to talk.
#pragma once

#include <memory>
#include <thread>

#include "analysis/block_worker.hpp"
#include "analysis/work.hpp"

namespace permsea::analysis {

class Crew {
 public:
  /// `host` names the rank's machine in messages. `place.abandon` is set here.
  Crew(const WorkerKind& kind, Parcel setup, Workplace place, std::string host,
       double device_timeout);
  ~Crew() { disband(); }
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  /// Queues `blocks`, and returns what has happened since the last call. It does not wait.
  [[nodiscard]] Receipt exchange(std::vector<NumberedParcel> blocks);

  /// Abandons what is unfinished, and waits for the threads, except those of a device that hung.
  void disband();

  struct Account {
    Placement placement;      ///< As it is now, should a device have been lost.
    double busy_seconds = 0;  ///< While any lane worked.
    std::uint64_t permutations = 0;
    engine::DeviceTimes times;
  };
  /// Requires disband().
  [[nodiscard]] const Account& account() const;

 private:
  struct Desk;
  class Shift;

  void run();
  void work_a_shift();
  void leave_slow_gpu(double cores);
  void lose_device(const std::string& cause);

  std::shared_ptr<Desk> desk_;
  Workplace place_;
  std::string host_;
  double device_timeout_;
  std::thread thread_;
};

}  // namespace permsea::analysis
