#include "study/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "core/parallel.hpp"
#include "input/sets.hpp"
#include "study/selection.hpp"
#include "study/sources.hpp"

namespace permsea::study {
namespace {

using Names = std::vector<std::string>;

void require_files(const Options& options) {
  const InputOptions& input = options.input;
  const bool preranked = options.mode == Mode::preranked;
  if (input.sets.empty() || (preranked ? input.ranks.empty() : input.expression.empty())) {
    throw InputError("an input file is missing",
                     fmt::format("Give both --sets and --{}.", preranked ? "ranks" : "expression"));
  }
  if (input.all_columns && (!input.score_column.empty() || input.score == "signed-p")) {
    throw InputError("--all-columns clashes with --score-column and --score signed-p",
                     "Give only one of them.");
  }
  Names paths = {input.chip, input.expression, input.classes};
  paths.insert(paths.end(), input.sets.begin(), input.sets.end());
  paths.insert(paths.end(), input.ranks.begin(), input.ranks.end());
  if (std::ranges::count(paths, "-") > 1) {
    throw InputError("standard input (-) is given for two files",
                     "Use it for one, and <(command) for the other.");
  }
}

std::string left_out_text(const Study& study, const Selection& selection, const Options& options) {
  std::string text;
  for (const LeftOut reason : reasons) {
    const std::size_t count = std::ranges::count(selection.left_out, reason, &LeftOutSet::reason);
    if (count == 0) continue;
    text += fmt::format("{}{} with {}", text.empty() ? "" : ", ", with_commas(count),
                        reason_text(reason, options));
  }
  return fmt::format("{} of {} left out: {}", with_commas(selection.left_out.size()),
                     counted(study.sets.names.size(), "set"), text);
}

/// Skips the contrasts that have no set to test, and says what the others leave out.
void check_selections(Study& study, const Sources& sources) {
  struct Outcome {
    std::size_t tested = 0;
    std::string left_out;
    Names whole_list;
  };
  std::vector<Outcome> outcomes(study.contrasts.size());
  parallel_for(outcomes.size(), sources.threads, [&](std::size_t index, unsigned) {
    const Selection selection = select_sets(study, study.contrasts[index], sources.options);
    outcomes[index] = {
        selection.tested.size(),
        selection.left_out.empty() ? "" : left_out_text(study, selection, sources.options),
        sets_left_out(study, selection.left_out, LeftOut::whole_list)};
  });

  std::vector<Contrast> kept;
  input::NameIndex whole_list;
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    Contrast& contrast = study.contrasts[index];
    if (outcomes[index].tested == 0) {
      skip(study, contrast.name,
           {fmt::format("{}: no set can be tested; {}", contrast.name, outcomes[index].left_out),
            "Change --min-size or --max-size, and check that data and sets name genes alike."});
      continue;
    }
    kept.push_back(std::move(contrast));
    for (const std::string& name : outcomes[index].whole_list) whole_list.add(name);
  }
  study.contrasts = std::move(kept);
  std::erase_if(outcomes, [](const Outcome& outcome) { return outcome.tested == 0; });
  if (outcomes.empty()) return;

  if (whole_list.size() > 0) {
    sources.notices.warn(fmt::format("{} cannot be scored, holding every gene of the list: {}",
                                     counted(whole_list.size(), "set"),
                                     examples(whole_list.names())));
  }
  const auto [fewest, most] = std::ranges::minmax_element(outcomes, {}, &Outcome::tested);
  if (fewest->left_out.empty()) return;
  sources.notices.note(fewest->tested == most->tested
                           ? fewest->left_out
                           : fmt::format("contrasts test from {} to {}; in {}, {}",
                                         with_commas(fewest->tested), counted(most->tested, "set"),
                                         study.contrasts[fewest - outcomes.begin()].name,
                                         fewest->left_out));
}

/// Throws the first reason if nothing is left to test, and otherwise warns of what was skipped.
void report_skipped(Study& study, Notices& notices) {
  if (study.contrasts.empty()) throw InputError(study.skipped.at(0).reason, "");
  constexpr std::size_t in_full = 5;
  Names others;
  for (std::size_t i = 0; i < study.skipped.size(); ++i) {
    auto& [name, reason] = study.skipped[i];
    reason = reason.substr(0, reason.find('\n'));  // Without its remedy.
    i < in_full ? notices.warn(fmt::format("{} is skipped: {}", name, reason))
                : others.push_back(name);
  }
  if (!others.empty()) {
    notices.warn(
        fmt::format("{} skipped: {}", counted(others.size(), "more contrast"), examples(others)));
  }
}

Study read_study(Sources& sources) {
  const InputOptions& input = sources.options.input;
  for (const std::string& path : input.sets) {
    sources.read_text("sets", path,
                      [&](input::TextFile& file) { return read_sets(file, sources.collection); });
  }
  if (!input.chip.empty()) sources.chip = sources.read_text("chip", input.chip, input::read_chip);
  Study study;
  sources.options.mode == Mode::preranked ? read_ranked_lists(sources, study)
                                          : read_phenotypes(sources, study);
  if (!study.contrasts.empty()) {
    match_sets(sources, study);
    check_selections(study, sources);
  }
  report_skipped(study, sources.notices);
  study.inputs = std::move(sources.inputs);
  return study;
}

}  // namespace

Study load(const Options& options, unsigned threads, Notices& notices) {
  require_files(options);
  try {
    Sources sources = {options, threads, notices};
    return read_study(sources);
  } catch (const std::bad_alloc&) {
    throw RunError("there is not enough memory to hold the inputs",
                   "A table takes 8 bytes a value. Give the job more memory, or use a part of it.");
  }
}

}  // namespace permsea::study
