// The ranks that do the work, as the procedure sees them: this process alone, or an MPI job.
#pragma once

#include <vector>

#include "analysis/block_worker.hpp"
#include "analysis/dealer.hpp"
#include "analysis/stage_clock.hpp"
#include "analysis/survey.hpp"
#include "analysis/work.hpp"
#include "core/options.hpp"

namespace permsea::analysis {

/// The problems of one block, with the name of the null that they belong to.
struct Problems {
  Mode mode = Mode::preranked;
  std::string null;
  std::vector<Problem> each;
};

/// For one thread. Each call acts on every rank, and vectors have one entry a rank.
class Executor {
 public:
  virtual ~Executor() = default;

  /// The clock of the calling rank.
  [[nodiscard]] virtual StageClock& clock() = 0;

  [[nodiscard]] virtual std::vector<RankView> survey(Listing listing) = 0;
  virtual void place(const std::vector<Placement>& placements, bool small_job) = 0;

  virtual void load(Problems problems) = 0;
  virtual void begin(Pass pass) = 0;
  /// A rank whose device fails has done nothing of the piece that it was at.
  [[nodiscard]] virtual std::vector<Report> play(const std::vector<Hand>& hands) = 0;
  /// The sum over the ranks, which start again from nothing.
  [[nodiscard]] virtual Outcome collect() = 0;

  // Whole blocks, for a Team. The ranks work on them between these calls.
  virtual void hire(const WorkerKind& kind, const Parcel& setup) = 0;
  /// Queues each rank's blocks. The next call should come after `pause` seconds.
  [[nodiscard]] virtual std::vector<Receipt> exchange(
      std::vector<std::vector<NumberedParcel>> hands, double pause) = 0;
  virtual void disband() = 0;

  [[nodiscard]] virtual std::vector<RankRecord> records() = 0;
};

}  // namespace permsea::analysis
