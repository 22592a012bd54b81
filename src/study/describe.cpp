#include "study/describe.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/notices.hpp"
#include "study/model/linear_model.hpp"
#include "study/selection.hpp"

namespace permsea::study {
namespace {

constexpr std::size_t contrasts_in_full = 10;
constexpr std::size_t design_rows_shown = 24;
constexpr std::size_t design_columns_shown = 12;

/// The design matrix, or its corner if it is large, above the weights of the contrast.
std::string design_text(const Study& study, const Contrast& contrast) {
  const std::size_t width = contrast.design->coefficients.size();
  const std::size_t rows = std::min(contrast.samples.size(), design_rows_shown);
  std::vector<std::size_t> columns;
  for (std::size_t j = 0; j < width; ++j) {
    if (j < design_columns_shown || contrast.combination[j] != 0) columns.push_back(j);
  }
  Names lines = {"sample"};
  for (std::size_t i = 0; i < rows; ++i) lines.push_back(study.samples[contrast.samples[i]]);
  lines.emplace_back("tested");
  std::size_t indent = 0;
  for (const std::string& line : lines) indent = std::max(indent, line.size());
  for (std::string& line : lines) line = fmt::format("      {:{}}", line, indent);
  for (const std::size_t j : columns) {
    const std::size_t cell_width =
        std::max<std::size_t>(contrast.design->coefficients[j].size(), 9);
    lines[0] += fmt::format(" {:>{}}", contrast.design->coefficients[j], cell_width);
    for (std::size_t i = 0; i <= rows; ++i) {
      const double value =
          i < rows ? contrast.design->values[i * width + j] : contrast.combination[j];
      lines[i + 1] += fmt::format(" {:>{}.4g}", value + 0.0, cell_width);
    }
  }
  if (rows < contrast.samples.size() || columns.size() < width) {
    lines.push_back(fmt::format("      ({} of {} and {} of {} shown)", rows,
                                counted(contrast.samples.size(), "sample"), columns.size(),
                                counted(width, "coefficient")));
  }
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

std::string scoring_of(const Study& study, const Contrast& contrast, const Options& options) {
  if (study.mode == Mode::model) {
    const std::size_t coefficients = contrast.design->coefficients.size();
    return fmt::format("moderated {} of {} on {}, with {} and {} of freedom left",
                       contrast.joined.empty() ? "t" : "F",
                       study.model.formula.empty() ? "the design matrix" : study.model.formula,
                       counted(contrast.samples.size(), "sample"),
                       counted(coefficients, "coefficient"),
                       counted(contrast.design->model->residual_df(), "degree"));
  }
  if (study.mode == Mode::perturb) return counted(contrast.cells, "cell") + " against the controls";
  if (study.mode == Mode::preranked) return fmt::format("weight {}", contrast.weight);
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
  text += fmt::format("    {}; positive means {}\n", scoring_of(study, contrast, options),
                      contrast.positive);
  if (study.mode == Mode::model) text += design_text(study, contrast);
  for (const LeftOut reason : reasons) {
    const Names names = sets_left_out(study, selection.left_out, reason);
    if (names.empty()) continue;
    text += fmt::format("    {} with {}: {}\n", counted(names.size(), "set"),
                        reason_text(reason, options), examples(names));
  }
  return text;
}

}  // namespace

std::string describe(const Study& study, const Options& options) {
  std::vector<bool> in_a_set(study.genes.size());
  for (const std::uint32_t gene : study.sets.members) in_a_set[gene] = true;
  std::string text =
      fmt::format("  {}, of which {} are in the {}\n", counted(study.genes.size(), "gene"),
                  with_commas(std::count(in_a_set.begin(), in_a_set.end(), true)),
                  counted(study.sets.names.size(), "set"));

  text += fmt::format("Would test {}\n", counted(study.contrasts.size(), "contrast"));
  const std::size_t shown = study.mode == Mode::preranked
                                ? study.contrasts.size()
                                : std::min(study.contrasts.size(), 5 * contrasts_in_full);
  for (const Contrast& contrast : std::span(study.contrasts).first(shown))
    text += contrast_text(study, contrast, options, study.contrasts.size() <= contrasts_in_full);
  if (shown < study.contrasts.size())
    text += fmt::format("  and {} more\n", with_commas(study.contrasts.size() - shown));
  if (!study.skipped.empty())
    text += fmt::format("Would skip {}\n", counted(study.skipped.size(), "contrast"));
  for (const auto& [name, reason] : study.skipped) text += fmt::format("  {}: {}\n", name, reason);
  return text;
}

}  // namespace permsea::study
