#include "analyses/enrichment/folder_sink.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <future>
#include <numeric>

#include "analysis/cautions.hpp"
#include "analysis/list_tester.hpp"
#include "core/clock.hpp"
#include "core/collect.hpp"
#include "core/verdict.hpp"
#include "engine/checksum.hpp"

namespace permsea::analyses {
namespace {

/// Full results of more lists than this earn a note about --compact.
constexpr std::size_t lists_worth_compacting = 5000;

/// A screen's checkpoint holds finished rows, with the names that lists and collections take from
/// their files. So renamed files are other input to it.
Identity with_names(Identity identity, const Study& study) {
  const auto add = [&](const char* role, const std::vector<std::string>& names) {
    const std::string text = fmt::format("{}", fmt::join(names, "\n"));
    identity.inputs.push_back(
        {role, "", std::to_string(engine::checksum_of(std::as_bytes(std::span(text))))});
  };
  add("ranks", collect(study.contrasts, &Contrast::name));
  add("sets", study.sets.collections);
  // Its rows are adjusted already.
  for (Identity::Setting& setting : identity.settings) setting.keeps_counts = false;
  return identity;
}

}  // namespace

EnrichmentSink::EnrichmentSink(Request in_force, const analysis::Source& source, RunFolder& folder,
                               Notices& notices)
    : request_(std::move(in_force)),
      folder_(folder),
      source_(source),
      notices_(notices),
      identity_(identity_of(request_, source.study().inputs, !source.study().sets.down.empty())),
      journal_(folder.path(), with_names(identity_, source.study()), folder.overwrites(), notices),
      checkpoints_(folder.path(), identity_, source.blocks(), folder.overwrites(),
                   journal_.was_begun(), notices),
      // A screen with checkpoints of format 1, which are of blocks, goes on with them.
      is_screen_(analysis::is_screen(source) && !checkpoints_.has_any()) {
  folder.keep_checkpoints();
  const std::size_t lists = source.study().contrasts.size();
  if (request_.analysis == "preranked" && !request_.run.compact && lists > lists_worth_compacting) {
    notices.note(
        "large-output", {},
        fmt::format(
            "the full results of {} have up to {}; `compact` takes about a twentieth of the disk",
            counted(lists, "list"), counted(lists * source.study().tested_sets.size(), "row")));
  }
}

io::RecordLayout EnrichmentSink::layout() const {
  return io::layout_of(source_.study(), source_.options(), request_.run.compact);
}

io::ResultWriter& EnrichmentSink::writer() {
  if (!writer_) {
    writer_.emplace(folder_.path(), source_.study(), source_.options(), source_.threads(),
                    request_.run.compact);
  }
  return *writer_;
}

void EnrichmentSink::save(const analysis::Block& block) {
  journal_.remove();
  checkpoints_.save(block, source_.threads());
}

void EnrichmentSink::add(io::EncodedResults results, std::span<const TopSets::Entry> best) {
  top_.consider(best, results.rows.size());
  for (const std::size_t rows : results.rows) rows_ += rows;
  significant_.insert(significant_.end(), results.significant.begin(), results.significant.end());
  writer().add(std::move(results));
}

void EnrichmentSink::add(std::vector<ContrastResult> results) {
  writer().add(results);
  top_.consider(source_.study(), results);
  for (const ContrastResult& result : results) {
    const std::size_t passed = std::ranges::count_if(
        result.rows, [](const SetResult& row) { return row.padj <= significant_padj; });
    passed_ += passed;
    significant_.push_back(std::ranges::count_if(result.rows, is_significant));
    tested_ += result.rows.size();
    rows_ += request_.run.compact ? passed : result.rows.size();
  }
}

std::string EnrichmentSink::findings() const {
  if (is_screen_) {
    const std::size_t with_none = std::ranges::count(significant_, 0U);
    return fmt::format("; {} of {} have a significant set",
                       with_commas(significant_.size() - with_none),
                       counted(significant_.size(), "contrast"));
  }
  if (!draws_gene_sets(source_.options(), request_.mode())) {
    return fmt::format("; {} of {} have padj at most 0.05", with_commas(passed_),
                       counted(tested_, "test"));
  }
  return fmt::format(
      "; {} of {} are significant, with padj_robust at most 0.05, and {} have padj at most 0.05",
      with_commas(std::reduce(significant_.begin(), significant_.end(), std::size_t{0})),
      counted(tested_, "test"), with_commas(passed_));
}

Summary EnrichmentSink::finish(const std::string& command_line, std::vector<RankRecord> ranks) {
  const double gathered = now();
  analysis::check_control_guides(source_.study(), significant_, notices_);
  folder_.clear();
  writer_.value().finish([&] {
    ranks.front().seconds[std::size_t(Stage::write)] += now() - gathered;
    return RunRecord{command_line, all_settings(request_, identity_), ranks, notices_.all()};
  });
  if (!is_screen_ && source_.blocks() > 1 && source_.block_size() > 1 &&
      source_.options().permutations < analysis::permutations_worth_keeping)
    checkpoints_.remove();
  // Freeing a gigabyte takes the system a while.
  auto removing = std::async(std::launch::async, [&] { journal_.remove(); });
  folder_.write_report(source_.threads());
  removing.get();
  return {counted(rows_, "result"), findings(), top_.table(), top_.advice()};
}

}  // namespace permsea::analyses
