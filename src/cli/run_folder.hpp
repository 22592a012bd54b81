// The --out folder as the Sink of an analysis.
#pragma once

#include <optional>

#include "analysis/sink.hpp"
#include "analysis/source.hpp"
#include "cli/console.hpp"
#include "cli/invocation.hpp"
#include "io/record/writer.hpp"
#include "io/run/checkpoints.hpp"
#include "io/run/journal.hpp"

namespace permsea::cli {

class RunFolder final : public analysis::Sink {
 public:
  /// The folder must be locked, and the arguments outlive this. Throws InputError if the folder
  /// holds something that this run may neither resume nor replace.
  RunFolder(const Invocation& invocation, const analysis::Source& source, Notices& notices);

  [[nodiscard]] std::size_t finished_blocks() const override {
    return checkpoints_.finished_blocks();
  }
  void restore(analysis::Block& block) const override { checkpoints_.restore(block); }
  void save(const analysis::Block& block) override;
  void add(std::vector<ContrastResult> results) override;

  /// Whether run_screen() should do the work, with these four in place of the Sink's functions.
  [[nodiscard]] bool is_screen() const { return is_screen_; }
  [[nodiscard]] io::Journal& journal() { return journal_; }
  void drop_other_checkpoints() { checkpoints_.drop_others(); }
  [[nodiscard]] io::RecordLayout layout() const;
  void add(io::EncodedResults results, std::span<const TopSets::Entry> best);

  /// Gives the results their names, and writes the report. `ranks` were gathered a moment ago.
  void finish(std::vector<RankRecord> ranks);

  [[nodiscard]] std::size_t rows() const { return rows_; }
  /// A clause on how many sets are significant. A screen has none.
  [[nodiscard]] std::string findings() const;
  [[nodiscard]] const TopSets& top_sets() const { return top_; }

 private:
  [[nodiscard]] Settings settings() const;
  [[nodiscard]] io::ResultWriter& writer();

  const Invocation& invocation_;
  const analysis::Source& source_;
  Notices& notices_;
  analysis::Identity identity_;
  io::Journal journal_;
  io::Checkpoints checkpoints_;
  bool is_screen_;
  std::optional<io::ResultWriter> writer_;
  TopSets top_;
  std::size_t rows_ = 0;
  std::size_t tested_ = 0;
  std::size_t passed_ = 0;  ///< By padj.
  std::size_t significant_ = 0;
};

}  // namespace permsea::cli
