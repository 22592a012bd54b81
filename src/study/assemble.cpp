#include "study/assemble.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "core/parallel.hpp"
#include "study/assembly.hpp"
#include "study/selection.hpp"

namespace permsea::study {
namespace {

/// Skips the contrasts that have no set to test, and says what the others leave out.
void check_selections(Study& study, const Assembly& assembly) {
  struct Outcome {
    std::size_t tested = 0;
    std::string left_out;
    Names whole_list;
  };
  std::vector<Outcome> outcomes(study.contrasts.size());
  std::vector<std::atomic<bool>> tested(study.sets.names.size());
  parallel_for(outcomes.size(), assembly.threads, [&](std::size_t index, unsigned) {
    const Selection selection = select_sets(study, study.contrasts[index], assembly.options);
    for (const std::uint32_t set : selection.tested) {
      if (!tested[set]) tested[set] = true;
    }
    outcomes[index] = {
        selection.tested.size(),
        selection.left_out.empty() ? "" : left_out_text(study, selection, assembly.options),
        sets_left_out(study, selection.left_out, LeftOut::whole_list)};
  });

  for (std::uint32_t set = 0; set < tested.size(); ++set) {
    if (tested[set]) study.tested_sets.push_back(set);
  }
  std::size_t kept = 0;
  NameIndex whole_list;
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    Contrast& contrast = study.contrasts[index];
    if (outcomes[index].tested == 0) {
      skip(study, contrast.name,
           {fmt::format("{}: no set can be tested; {}", contrast.name, outcomes[index].left_out),
            "Change `min_size` or `max_size`, and check that data and sets name genes alike."});
      continue;
    }
    if (kept++ < index) study.contrasts[kept - 1] = std::move(contrast);
    for (const std::string& name : outcomes[index].whole_list) whole_list.add(name);
  }
  study.contrasts.resize(kept);
  std::erase_if(outcomes, [](const Outcome& outcome) { return outcome.tested == 0; });
  if (outcomes.empty()) return;

  if (whole_list.size() > 0) {
    assembly.notices.warn(
        "whole-list-set", {},
        fmt::format("{} cannot be scored, holding every gene of the list: {}",
                    counted(whole_list.size(), "set"), examples(whole_list.names())));
  }
  const auto [fewest, most] = std::ranges::minmax_element(outcomes, {}, &Outcome::tested);
  if (fewest->left_out.empty()) return;
  assembly.notices.note(
      "sets-left-out", {},
      fewest->tested == most->tested
          ? fewest->left_out
          : fmt::format("contrasts test from {} to {}; in {}, {}", with_commas(fewest->tested),
                        counted(most->tested, "set"),
                        study.contrasts[fewest - outcomes.begin()].name, fewest->left_out));
}

}  // namespace

void name_uniquely(std::span<const ListName> lists, std::span<const NamedGenes> tables,
                   Notices& notices) {
  NameIndex names;
  std::vector<std::size_t> uses(lists.size());
  for (const ListName& list : lists) ++uses[names.add(*list.name)];
  NameIndex taken = names;
  Names renamed;
  for (const ListName& list : lists) {
    std::string& name = *list.name;
    if (uses[names.add(name)] == 1) continue;
    const NamedGenes& table = tables[list.table];
    const std::string base = tables.size() == 1   ? name
                             : name == table.stem ? table.origin
                                                  : fmt::format("{}:{}", table.origin, name);
    name = base;
    for (std::size_t number = 1; taken.find(name); ++number)
      name = fmt::format("{}.{}", base, number);
    taken.add(name);
    renamed.push_back(name);
  }
  if (!renamed.empty()) {
    notices.note("renamed-lists", {},
                 fmt::format("{} renamed, as they shared a name: {}",
                             counted(renamed.size(), "list"), examples(renamed)));
  }
}

void report_skipped(Study& study, const Options& options, Notices& notices) {
  if (study.contrasts.empty()) {
    const auto& [name, reason] = study.skipped.at(0);
    throw InputError(options.split.empty() ? reason
                                           : fmt::format("no value of {} can be tested; in {}, {}",
                                                         options.split, name, reason),
                     "");
  }
  if (options.strict && !study.skipped.empty()) {
    throw InputError(fmt::format("{} cannot be tested, and `strict` skips nothing; {}: {}",
                                 counted(study.skipped.size(), "contrast"), study.skipped[0].name,
                                 study.skipped[0].reason),
                     "");
  }
  constexpr std::size_t in_full = 5;
  Names others;
  for (std::size_t i = 0; i < study.skipped.size(); ++i) {
    auto& [name, reason] = study.skipped[i];
    reason = reason.substr(0, reason.find('\n'));  // Without its remedy.
    i < in_full
        ? notices.warn("contrast-skipped", {}, fmt::format("{} is skipped: {}", name, reason))
        : others.push_back(name);
  }
  if (!others.empty()) {
    notices.warn(
        "contrast-skipped", {},
        fmt::format("{} skipped: {}", counted(others.size(), "more contrast"), examples(others)));
  }
}

Study assemble(Tables tables, Purpose purpose, const Options& options, unsigned threads,
               Notices& notices) {
  Assembly assembly = {
      purpose, options, threads, notices, std::move(tables.sets), std::move(tables.chip)};
  Study study;
  study.mode = purpose.mode;
  if (purpose.mode == Mode::preranked) {
    adopt_ranked_lists(std::move(tables.ranks), assembly, study);
  } else if (purpose.mode == Mode::perturb) {
    adopt_perturbations(std::move(tables.expression), *tables.screen, assembly, study);
  } else if (purpose.mode == Mode::model) {
    adopt_model(std::move(tables.expression), tables.design_matrix, assembly, study);
  } else {
    adopt_phenotypes(std::move(tables.expression), assembly, study);
  }
  if (!study.contrasts.empty()) {
    match_sets(assembly, study);
    check_selections(study, assembly);
    study.symbols = tables.symbols.of_each(study.genes);
  }
  report_skipped(study, options, notices);
  return study;
}

}  // namespace permsea::study
