// The ranks that a launcher started, as an Executor. Rank 0 runs the analysis, and the others serve
// it. This header shows nothing of MPI, which a build may lack.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "analysis/schedule/executor.hpp"
#include "permsea/error.hpp"

namespace permsea::cluster {

/// How many ranks the launcher says that it started; 0 if there is none, or it does not say.
[[nodiscard]] long launched_ranks();

/// Whether this is the launcher's rank 0, or has no launcher.
[[nodiscard]] bool is_first_launched();

/// Whether a launcher started other ranks beside this process. Throws InputError if srun started
/// several tasks without a way for them to meet.
[[nodiscard]] bool has_company();

/// If a call fails on any rank, rank 0's throws that rank's Error. A rank that is silent for longer
/// than the link timeout ends the job.
class Ranks : public analysis::Executor {
 public:
  [[nodiscard]] virtual bool is_root() const = 0;

  /// On rank 0, before any call as an Executor. The other ranks start from `inherited`.
  virtual void open(const RankOptions& own, const RankOptions& inherited, double link_timeout) = 0;

  /// On rank 0, last of all.
  virtual void dismiss(ExitStatus status) = 0;

  /// On every other rank: does as rank 0 asks, and returns the status that it dismisses them with.
  /// `adjust` may change the inherited options. `on_survey` is called once rank 0 has its inputs.
  /// `kinds` are the workers that it may be asked to start.
  [[nodiscard]] virtual ExitStatus serve(const std::function<void(RankOptions&)>& adjust,
                                         const std::function<void()>& on_survey,
                                         std::vector<analysis::WorkerKind> kinds) = 0;
};

/// Starts MPI. `clock` and `stop` must outlive the result. Throws InputError in a build without it,
/// or if the launcher belongs to another MPI.
[[nodiscard]] std::unique_ptr<Ranks> join_ranks(analysis::StageClock& clock,
                                                const std::atomic<bool>& stop);

}  // namespace permsea::cluster
