// Deals a pass to the ranks in rounds. Between rounds it saves, stops, and drops failed devices.
#pragma once

#include <array>
#include <functional>

#include "analysis/schedule/supervisor.hpp"

namespace permsea::analysis {

class Rounds {
 public:
  /// Places every rank. The arguments must outlive this.
  Rounds(Executor& executor, JobSize size, const Supervision& supervision, Notices& notices);

  [[nodiscard]] const Supervisor& supervisor() const { return supervisor_; }

  struct Hooks {
    std::function<void(double left)> progress;
    /// Takes in what was done, and the pieces that are left.
    std::function<void(Outcome, const std::vector<WorkRange>& left)> collect;
    std::function<void()> save;
  };

  /// Does all of `work`, and returns who did what of a pilot. Throws Cancelled, OutOfTime or
  /// NoDeviceLeft, after saving. The first two wait for the run's first round, however short, so
  /// that a job that is always stopped still advances.
  std::vector<WorkRange> complete(Pass pass, std::vector<WorkRange> work, const Hooks& hooks);

 private:
  void run_round(RangeScheduler& scheduler, Speeds& speeds);
  [[nodiscard]] double time_left();

  Supervisor supervisor_;
  std::array<Speeds, 3> speeds_;  ///< By kind of pass.
  double round_seconds_ = 0;      ///< 0 before the first round.
  double last_saved_ = now();
};

}  // namespace permsea::analysis
