#include "study/describe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/notices.hpp"
#include "study/selection.hpp"

namespace permsea::study {
namespace {

constexpr std::size_t contrasts_in_full = 10;

std::string scoring_of(Mode mode, const Contrast& contrast, const Options& options) {
  if (mode == Mode::preranked) return fmt::format("weight {}", contrast.weight);
  std::string text =
      fmt::format("{} on {}", metric_names[static_cast<std::size_t>(contrast.metric)],
                  counted(contrast.samples.size(), "sample"));
  if (!contrast.continuous) {
    const std::size_t positive = std::ranges::count(contrast.labels, 1.0);
    text += fmt::format(" ({} {}, {} {})", positive, contrast.positive,
                        contrast.labels.size() - positive, contrast.negative);
  }
  if (!options.blocks.empty())
    text += " in " + counted(std::ranges::max(contrast.blocks) + 1, "block");
  return text;
}

std::string contrast_text(const Study& study, const Contrast& contrast, const Options& options,
                          bool in_full) {
  const Selection selection = select_sets(study, contrast, options);
  std::string text = fmt::format(
      "  {}: {}, {} to test, {} left out\n", contrast.name, counted(list_size(contrast), "gene"),
      counted(selection.tested.size(), "set"), with_commas(selection.left_out.size()));
  if (!in_full) return text;
  text += fmt::format("    {}; positive means {}\n", scoring_of(study.mode, contrast, options),
                      contrast.positive);
  for (const LeftOut reason : reasons) {
    const std::vector<std::string> names = sets_left_out(study, selection.left_out, reason);
    if (names.empty()) continue;
    text += fmt::format("    {} with {}: {}\n", counted(names.size(), "set"),
                        reason_text(reason, options), examples(names));
  }
  return text;
}

}  // namespace

std::string describe(const Study& study, const Options& options) {
  std::string text;
  std::vector<bool> in_a_set(study.genes.size());
  for (const std::uint32_t gene : study.sets.members) in_a_set[gene] = true;
  text += fmt::format("  {}, of which {} are in the {}\n", counted(study.genes.size(), "gene"),
                      with_commas(std::count(in_a_set.begin(), in_a_set.end(), true)),
                      counted(study.sets.names.size(), "set"));

  text += fmt::format("Would test {}\n", counted(study.contrasts.size(), "contrast"));
  for (const Contrast& contrast : study.contrasts) {
    text += contrast_text(study, contrast, options, study.contrasts.size() <= contrasts_in_full);
  }
  if (!study.skipped.empty())
    text += fmt::format("Would skip {}\n", counted(study.skipped.size(), "contrast"));
  for (const auto& [name, reason] : study.skipped) text += fmt::format("  {}: {}\n", name, reason);
  return text;
}

}  // namespace permsea::study
