// Deals a pass to the ranks in rounds. Between rounds it saves, stops, and drops failed devices.
#pragma once

#include <array>
#include <functional>

#include "analysis/executor.hpp"
#include "analysis/supervision.hpp"
#include "core/notices.hpp"

namespace permsea::analysis {

/// Surveys and places every rank (see place_ranks), and shows the map.
std::vector<Placement> place_all(Executor& executor, JobSize size, const Supervision& supervision,
                                 Notices& notices);

/// "rank 3 lost its device, ..."
[[nodiscard]] std::string device_loss(std::size_t rank, const std::string& failure);
void warn_of_device_loss(const std::string& loss, bool dropped, Notices& notices);

class Rounds {
 public:
  /// Places every rank. The arguments must outlive this.
  Rounds(Executor& executor, JobSize size, const Supervision& supervision, Notices& notices);

  struct Hooks {
    std::function<void(double left)> progress;
    /// Takes in what was done, and the pieces that are left.
    std::function<void(Outcome, const std::vector<Piece>& left)> collect;
    std::function<void()> save;
  };

  /// Does all of `work`, and returns who did what of a pilot. Throws Cancelled, OutOfTime or
  /// NoDeviceLeft, after saving. The first two wait for the run's first round, however short, so
  /// that a job that is always stopped still advances.
  std::vector<Piece> complete(Pass pass, std::vector<Piece> work, const Hooks& hooks);

 private:
  void play_round(Dealer& dealer, Speeds& speeds);
  [[nodiscard]] bool any_rank_works() const;
  [[nodiscard]] bool stop_requested() const { return stop_heard_ || supervision_.stop; }
  [[nodiscard]] double time_left() const;

  Executor& executor_;
  const Supervision& supervision_;
  Notices& notices_;
  std::vector<bool> working_;  ///< By rank.
  std::string last_failure_;
  bool stop_heard_ = false;
  std::array<Speeds, 3> speeds_;  ///< By kind of pass.
  double round_seconds_ = 0;      ///< 0 before the first round.
  double last_saved_ = now();
};

}  // namespace permsea::analysis
