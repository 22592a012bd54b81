// The procedure of `score`: survey the cells, draw up the bins, and score the cells in order.
#pragma once

#include <span>

#include "analysis/cells/cell_blocks.hpp"
#include "analysis/schedule/executor.hpp"
#include "analysis/schedule/supervision.hpp"

namespace permsea::analysis {

struct CellJob {
  const study::CellStudy& study;
  const RowSource& cells;
  unsigned threads = 1;
  bool may_be_scaled = false;
  std::string advice = {};  ///< Where other values than scaled ones may be found.
  WorkerKind worker = cell_worker<>;
  /// Where the workers can read the cells themselves. If it is empty, rank 0 sends them.
  Bytes address = {};
};

/// Where scores go. `checksum` stands for the values that the scores so far depend on: those of all
/// cells if there are controls, and otherwise those of the cells that are done.
class CellSink {
 public:
  virtual ~CellSink() = default;

  /// How many cells an earlier run has scored.
  [[nodiscard]] virtual u64 done() const { return 0; }
  /// Called once, before add(). If that run had other values, it throws InputError, or starts
  /// afresh with nothing done.
  virtual void begin(u64 checksum) = 0;
  /// The next cells' results, as [layer][cell][set].
  virtual void add(std::span<const float> results) = 0;
  /// Must make all that was added survive a crash.
  virtual void save(u64 /*checksum*/) {}
};

/// Returns the last checksum. Throws InputError if the values are scaled or infinite, and
/// otherwise as BlockScheduler::deal() does.
u64 score_cells(const CellJob& job, nulls::CellPlan plan, Executor& executor, CellSink& sink,
                const Supervision& supervision, Notices& notices);

/// The survey alone, on this thread, for a check of the inputs. Throws and warns as the above does.
void check_cells(const CellJob& job, Notices& notices);

}  // namespace permsea::analysis
