// The ranks at work: each drives its device through the hands that rank 0 deals.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "analysis/dealer.hpp"
#include "analysis/survey.hpp"
#include "cluster/world.hpp"
#include "core/results.hpp"
#include "engine/engine.hpp"

namespace permsea::cluster {

using namespace analysis;

/// Does things from the start of a piece until the deadline, and returns how many. If it throws,
/// none counts as done.
using Task = std::function<u64(engine::Engine&, const Piece&, Deadline)>;

class Crew {
 public:
  /// Collective. Places every rank (see place_ranks); `announce` gets the map on rank 0.
  Crew(World& world, const RankOptions& options, bool small_job, const std::atomic<bool>& stop,
       Notices& notices, const std::function<void(const std::string&)>& announce);

  [[nodiscard]] unsigned threads() const { return placement_.threads; }

  /// On rank 0: speeds that know only which ranks can work.
  [[nodiscard]] Speeds fresh_speeds() const;

  /// Collective. One round of at most about `seconds`. `dealer` and `speeds` matter on rank 0 only,
  /// where it must have work left and a rank to do it. A device that fails is dropped, or replaced
  /// by the CPU under `auto`, and its work goes back to the dealer.
  void round(Dealer& dealer, Speeds& speeds, double seconds, const Task& task);

  /// On rank 0: whether a signal has reached any rank.
  [[nodiscard]] bool stop_requested() const { return stop_heard_ || stop_; }

  /// On rank 0: why no rank can work any more; empty if one can.
  [[nodiscard]] std::string breakdown() const;

  void count_permutations(u64 count) { permutations_ += count; }

  /// Collective. Rank 0 gets every rank's record so far.
  [[nodiscard]] std::vector<RankRecord> records();

 private:
  struct Report;
  [[nodiscard]] Report play(const Hand& hand, const Task& task);
  [[nodiscard]] engine::DeviceTimes device_times() const;

  World& world_;
  RankOptions options_;
  bool small_job_;
  const std::atomic<bool>& stop_;
  Notices& notices_;
  std::string host_;
  Placement placement_;
  std::unique_ptr<engine::Engine> engine_;  ///< Opened when there is first work for it.
  u64 permutations_ = 0;

  // Rank 0 only.
  std::vector<bool> working_;
  std::string last_failure_;
  bool stop_heard_ = false;
};

}  // namespace permsea::cluster
