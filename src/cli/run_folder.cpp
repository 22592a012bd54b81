#include "cli/run_folder.hpp"

#include <algorithm>

#include "cli/claim.hpp"
#include "core/clock.hpp"
#include "io/record/layout.hpp"
#include "report/ownership.hpp"
#include "report/report.hpp"

namespace permsea::cli {
namespace {

/// Below this, redoing a list takes less time than keeping its tally is worth in disk.
constexpr u64 permutations_worth_keeping = 1'000'000;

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
  return identity;
}

}  // namespace

RunFolder::RunFolder(const Invocation& invocation, const analysis::Source& source, Notices& notices)
    : invocation_(invocation),
      source_(source),
      notices_(notices),
      identity_(identity_of(invocation, source.study())),
      checkpoints_(invocation.run.out, identity_, source.blocks(), invocation.run.overwrite,
                   notices) {
  claim_outputs(invocation, source.study());
}

void RunFolder::add(std::vector<ContrastResult> results) {
  if (!writer_)
    writer_.emplace(invocation_.run.out, source_.study(), source_.options(), source_.threads());
  writer_->add(results);
  top_.consider(source_.study(), results);
  for (const ContrastResult& result : results) rows_ += result.rows.size();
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
  if (source_.blocks() > 1 && source_.block_size() > 1 &&
      source_.options().permutations < permutations_worth_keeping)
    checkpoints_.remove();
  if (invocation_.run.report) report::write_report(invocation_.run.out);
}

}  // namespace permsea::cli
