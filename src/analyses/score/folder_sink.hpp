// A run's folder as the sink of `score`: what is resumed there, and what is written.
#pragma once

#include <optional>

#include "analyses/run_folder.hpp"
#include "analysis/cells/cell_run.hpp"
#include "io/cells/partial_scores.hpp"
#include "options/identity.hpp"
#include "report/score_outputs.hpp"

namespace permsea::analyses {

class ScoreFolderSink final : public analysis::CellSink {
 public:
  /// Claims `folder`. The references must outlive this. Throws InputError if it holds something
  /// that this run may neither resume nor replace.
  ScoreFolderSink(const Task& task, RunFolder& folder, const io::CellInput& input,
                  const study::CellStudy& study, const nulls::CellPlan& plan);

  [[nodiscard]] u64 done() const override { return done_; }
  void begin(u64 checksum) override;
  void add(std::span<const float> results) override;
  void save(u64 checksum) override { partial_->save(stored_identity(checksum)); }

  /// Gives scores.h5ad its name, and writes the tables and the report.
  std::vector<report::BestRow> finish(u64 checksum, const std::vector<RankRecord>& ranks);

 private:
  [[nodiscard]] Settings stored_identity(u64 checksum) const;
  /// Whether the run that wrote `file` has results for this one. Throws InputError if it is
  /// another analysis, unless that may be replaced.
  [[nodiscard]] bool can_go_on_from(const Settings& stored, const char* file) const;
  void find_earlier_run();

  const Task& task_;
  RunFolder& claimed_;
  Request in_force_;
  const io::CellInput& input_;
  const study::CellStudy& study_;
  Notices& notices_;
  std::filesystem::path folder_;
  Identity identity_;
  io::ScoreShape shape_;
  std::vector<std::string> outputs_;  ///< Beside scores.h5ad.

  std::optional<io::ScoreFile> finished_;  ///< What an earlier run left, even of another analysis.
  std::optional<io::ScoreCheckpoint> checkpoint_;  ///< Only if it can be resumed.
  u64 done_ = 0;
  std::optional<io::PartialScores> partial_;
  std::optional<report::ScoreSummariser> summariser_;  ///< Unless a checkpoint was resumed.
};

}  // namespace permsea::analyses
