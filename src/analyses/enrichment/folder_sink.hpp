// A run's folder as the Sink of an enrichment analysis.
#pragma once

#include <optional>

#include "analyses/enrichment/top_sets.hpp"
#include "analyses/run_folder.hpp"
#include "analysis/sink.hpp"
#include "analysis/source.hpp"
#include "io/record/writer.hpp"
#include "io/run/checkpoints.hpp"
#include "io/run/journal.hpp"

namespace permsea::analyses {

class EnrichmentSink final : public analysis::Sink {
 public:
  /// `folder` must have been claimed, and the references outlive this. Throws InputError if it
  /// holds another run that this one may not replace.
  EnrichmentSink(Request in_force, const analysis::Source& source, RunFolder& folder,
                 Notices& notices);

  [[nodiscard]] std::size_t finished_blocks() const override {
    return checkpoints_.finished_blocks();
  }
  void restore(analysis::Block& block) const override { checkpoints_.restore(block); }
  void save(const analysis::Block& block) override;
  void add(std::vector<ContrastResult> results) override;

  /// Whether run_screen() should do the work, with the next five in place of the Sink's functions.
  [[nodiscard]] bool is_screen() const { return is_screen_; }
  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] io::Journal& journal() { return journal_; }
  void drop_other_checkpoints() { checkpoints_.drop_others(); }
  [[nodiscard]] io::RecordLayout layout() const;
  void add(io::EncodedResults results, std::span<const TopSets::Entry> best);

  /// Gives the results their names, and writes the report. `ranks` were gathered a moment ago.
  [[nodiscard]] Summary finish(const std::string& command_line, std::vector<RankRecord> ranks);

 private:
  /// A clause on how many sets are significant.
  [[nodiscard]] std::string findings() const;
  [[nodiscard]] io::ResultWriter& writer();

  Request request_;
  RunFolder& folder_;
  const analysis::Source& source_;
  Notices& notices_;
  Identity identity_;
  io::Journal journal_;
  io::Checkpoints checkpoints_;
  bool is_screen_;
  std::optional<io::ResultWriter> writer_;
  TopSets top_;
  std::size_t rows_ = 0;
  std::size_t tested_ = 0;
  std::size_t passed_ = 0;                  ///< By padj.
  std::vector<std::uint32_t> significant_;  ///< By contrast.
};

}  // namespace permsea::analyses
