#include "cli/run_folder.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <future>

#include "analysis/list_tester.hpp"
#include "cli/claim.hpp"
#include "core/clock.hpp"
#include "core/verdict.hpp"
#include "engine/checksum.hpp"
#include "io/record/collect.hpp"
#include "io/record/layout.hpp"
#include "report/ownership.hpp"
#include "report/report.hpp"

namespace permsea::cli {
namespace {

/// Full results of more lists than this earn a note about --compact.
constexpr std::size_t lists_worth_compacting = 5000;

/// The analysis' own, with the options that say how its files are read.
analysis::Identity identity_of(const Invocation& invocation, const Study& study) {
  analysis::Identity identity = analysis::identity_of(study, invocation.options);
  std::size_t next = identity.choices.size();
  io::InputOptions::for_each_choice(invocation.input, [&](const char* name, const auto& value) {
    identity.choices.push_back({name, value, {}});
  });
  const io::InputOptions initial;
  io::InputOptions::for_each_choice(
      initial, [&](const char*, const auto& value) { identity.choices[next++].initial = value; });
  // It changes no result, but one form of output must not replace the other unasked.
  if (study.mode == Mode::preranked)
    identity.choices.push_back({"compact", invocation.run.compact, false});
  return identity;
}

/// A screen's checkpoint holds finished rows, with the names that lists and collections take from
/// their files. So renamed files are other input to it.
analysis::Identity with_names(analysis::Identity identity, const Study& study) {
  const auto add = [&](const char* role, const std::vector<std::string>& names) {
    const std::string text = fmt::format("{}", fmt::join(names, "\n"));
    identity.inputs.push_back(
        {role, "", std::to_string(engine::checksum_of(std::as_bytes(std::span(text))))});
  };
  add("ranks", io::collect(study.contrasts, &Contrast::name));
  add("sets", study.sets.collections);
  return identity;
}

}  // namespace

RunFolder::RunFolder(const Invocation& invocation, const analysis::Source& source, Notices& notices)
    : invocation_(invocation),
      source_(source),
      notices_(notices),
      identity_(identity_of(invocation, source.study())),
      journal_(invocation.run.out, with_names(identity_, source.study()), invocation.run.overwrite,
               notices),
      checkpoints_(invocation.run.out, identity_, source.blocks(), invocation.run.overwrite,
                   journal_.was_begun(), notices),
      // A screen that version 0.1 began has the checkpoints of blocks, and goes on with them.
      is_screen_(analysis::is_screen(source) && !checkpoints_.has_any()) {
  claim_outputs(invocation, source.study());
  const std::size_t lists = source.study().contrasts.size();
  if (invocation.mode == Mode::preranked && !invocation.run.compact &&
      lists > lists_worth_compacting) {
    notices.note(
        "large-output", {},
        fmt::format(
            "the full results of {} have up to {}; `compact` takes about a twentieth of the disk",
            counted(lists, "list"), counted(lists * source.study().tested_sets.size(), "row")));
  }
}

io::RecordLayout RunFolder::layout() const {
  return io::layout_of(source_.study(), source_.options(), invocation_.run.compact);
}

io::ResultWriter& RunFolder::writer() {
  if (!writer_) {
    writer_.emplace(invocation_.run.out, source_.study(), source_.options(), source_.threads(),
                    invocation_.run.compact);
  }
  return *writer_;
}

void RunFolder::save(const analysis::Block& block) {
  journal_.remove();
  checkpoints_.save(block, source_.threads());
}

void RunFolder::add(io::EncodedResults results, std::span<const TopSets::Entry> best) {
  top_.consider(best, results.rows.size());
  for (const std::size_t rows : results.rows) rows_ += rows;
  writer().add(std::move(results));
}

void RunFolder::add(std::vector<ContrastResult> results) {
  writer().add(results);
  top_.consider(source_.study(), results);
  for (const ContrastResult& result : results) {
    const std::size_t passed = std::ranges::count_if(
        result.rows, [](const SetResult& row) { return row.padj <= significant_padj; });
    passed_ += passed;
    significant_ += std::ranges::count_if(result.rows, is_significant);
    tested_ += result.rows.size();
    rows_ += invocation_.run.compact ? passed : result.rows.size();
  }
}

std::string RunFolder::findings() const {
  if (is_screen_) return {};
  if (!draws_gene_sets(source_.options(), invocation_.mode)) {
    return fmt::format("; {} of {} have padj at most 0.05", with_commas(passed_),
                       counted(tested_, "test"));
  }
  return fmt::format(
      "; {} of {} are significant, with padj_robust at most 0.05, and {} have padj at most 0.05",
      with_commas(significant_), counted(tested_, "test"), with_commas(passed_));
}

/// Every flag of the subcommand, spelled as the identity does where it is part of that.
Settings RunFolder::settings() const {
  Settings settings = invocation_.settings;
  for (const auto& [name, value] : analysis::stored_form(identity_)) {
    const auto flag = std::ranges::find(settings, name, &Settings::value_type::first);
    if (flag != settings.end()) {
      flag->second = value;
    } else if (std::ranges::count(identity_.choices, name, &analysis::Choice::name) == 0) {
      settings.emplace_back(name, value);
    }
  }
  return settings;
}

void RunFolder::finish(std::vector<RankRecord> ranks) {
  const double gathered = now();
  clear_old_analysis(invocation_, source_.study());
  writer_.value().finish([&] {
    ranks.front().seconds[std::size_t(Stage::write)] += now() - gathered;
    return RunRecord{invocation_.command_line, settings(), ranks, notices_.all()};
  });
  // A report of the results that have just been replaced would mislead.
  const std::filesystem::path page = std::filesystem::path(invocation_.run.out) / io::report_name;
  if (report::is_own_report(page) || (invocation_.run.report && invocation_.run.overwrite))
    std::filesystem::remove(page);
  if (!is_screen_ && source_.blocks() > 1 && source_.block_size() > 1 &&
      source_.options().permutations < analysis::permutations_worth_keeping)
    checkpoints_.remove();
  // Freeing a gigabyte takes the system a while.
  auto removing = std::async(std::launch::async, [&] { journal_.remove(); });
  if (invocation_.run.report) report::write_report(invocation_.run.out, source_.threads());
  removing.get();
}

}  // namespace permsea::cli
