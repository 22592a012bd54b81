// What both schedulers must know of the ranks: which still have a device, and whether to stop.
#pragma once

#include <string>
#include <vector>

#include "analysis/schedule/executor.hpp"
#include "analysis/schedule/supervision.hpp"
#include "core/notices.hpp"

namespace permsea::analysis {

class Supervisor {
 public:
  /// Surveys and places every rank (see place_ranks), and shows the map. The arguments must outlive
  /// this.
  Supervisor(Executor& of_ranks, JobSize size, const Supervision& of_caller, Notices& notices);

  Executor& executor;
  const Supervision& supervision;

  [[nodiscard]] std::size_t ranks() const { return working_.size(); }
  [[nodiscard]] bool works(std::size_t rank) const { return working_[rank]; }
  [[nodiscard]] bool any_rank_works() const;

  /// Passes on its news as notices.
  void hear(std::size_t rank, const RankStatus& status);

  /// When the caller or a rank was first known to ask for a stop, or `never`.
  [[nodiscard]] double stop_asked_at();
  [[nodiscard]] double seconds_to_limit() const;

  /// Throws NoDeviceLeft, Cancelled or OutOfTime: the first that applies.
  [[noreturn]] void give_up();

 private:
  Notices& notices_;
  std::vector<bool> working_;  ///< By rank.
  std::string last_failure_;
  double stop_asked_at_ = never;
};

}  // namespace permsea::analysis
