// The ranks that do the work, as the procedure sees them: this process alone, or an MPI job.
#pragma once

#include <vector>

#include "analysis/devices/survey.hpp"
#include "analysis/schedule/block_worker.hpp"
#include "analysis/schedule/range_scheduler.hpp"
#include "analysis/schedule/stage_clock.hpp"
#include "analysis/schedule/work.hpp"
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
  [[nodiscard]] virtual std::vector<RangeReport> run_ranges(
      const std::vector<Assignment>& assignments) = 0;
  /// The sum over the ranks, which start again from nothing.
  [[nodiscard]] virtual Outcome collect() = 0;

  // Whole blocks, for a BlockScheduler. The ranks work on them between these calls.
  virtual void start_workers(const WorkerKind& kind, const Bytes& setup) = 0;
  /// Queues each rank's blocks. The next call should come after `pause` seconds.
  [[nodiscard]] virtual std::vector<BlockReport> exchange(
      std::vector<std::vector<NumberedBlock>> assignments, double pause) = 0;
  virtual void stop_workers() = 0;

  [[nodiscard]] virtual std::vector<RankRecord> records() = 0;
};

}  // namespace permsea::analysis
