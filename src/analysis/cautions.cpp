#include "analysis/cautions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>

#include "core/repeated_notices.hpp"
#include "core/verdict.hpp"

namespace permsea::analysis {
namespace {

std::string heavy_ties(const ContrastResult& result) {
  std::vector<double> scores = result.ranked_scores;
  const std::size_t distinct = std::unique(scores.begin(), scores.end()) - scores.begin();
  if (10 * (scores.size() - distinct) <= scores.size()) return {};
  return fmt::format(
      "{} have only {} distinct scores; ties cost power, and names order them in a leading edge. "
      "Leave out genes that are not expressed",
      counted(scores.size(), "gene"), with_commas(distinct));
}

/// A few ties can be enough to gather a set in one place, where it looks enriched.
std::string tied_sets(const Study& study, const ContrastResult& result) {
  constexpr std::size_t long_tie = 10;
  const std::vector<double>& scores = result.ranked_scores;
  std::vector<bool> tied;
  for (std::size_t first = 0, end = 0; first < scores.size(); first = end) {
    for (++end; end < scores.size() && scores[end] == scores[first];) ++end;
    if (end - first < long_tie) continue;
    tied.resize(study.genes.size());
    for (std::size_t rank = first; rank < end; ++rank) tied[result.ranked_genes[rank]] = true;
  }
  if (tied.empty()) return {};
  std::vector<std::string> names;
  for (const SetResult& row : result.rows) {
    const auto members = study.sets.members_of(row.set);
    if (2 * std::ranges::count_if(members, [&](u32 gene) { return tied[gene]; }) > row.size)
      names.push_back(study.sets.names[row.set]);
  }
  if (names.empty()) return {};
  return fmt::format(
      "{} made mostly of genes with tied scores, so ES may owe more to the genes' names than to "
      "the data: {}",
      counted(names.size(), "set"), examples(names));
}

std::string coarse_p_values(const ContrastResult& result, Alternative alternative) {
  // Two-sided p-values count among the half of the null that has the score's sign.
  const double sides = alternative == Alternative::two_sided ? 2 : 1;
  const double least_p = 1 / (double(result.permutations) / sides + (result.exhaustive ? 0 : 1));
  if (least_p <= 0.05) return {};
  return result.exhaustive
             ? fmt::format(
                   "with only {}, p-values cannot be expected to reach 0.05, however strong "
                   "the effect. The model analysis can test so small a study",
                   counted(result.permutations, "labeling"))
             : fmt::format(
                   "with only {}, p-values cannot be expected to reach 0.05. Raise "
                   "`permutations`",
                   counted(result.permutations, "permutation"));
}

}  // namespace

void warn_of_idle_options(const Options& options, Mode mode, const nulls::Null& null,
                          const Tables& tables, Notices& notices) {
  const Options usual;
  const auto idle = [&](bool is_idle, const char* option, const std::string& reason) {
    if (is_idle)
      notices.warn("no-effect", {}, fmt::format("`{}` has no effect, as {}", option, reason));
  };

  const std::string counts_only = fmt::format("the {} null only counts its p-values", null.name());
  const bool only_order =
      mode == Mode::preranked && std::ranges::all_of(tables.ranks, &RankTable::order_only);
  idle(options.scale && !draws_gene_sets(options, mode), "scale",
       fmt::format("the {} null allows for correlation by itself", null.name()));
  if (options.precision != usual.precision) {
    idle(!null.estimates_tails(), "precision", counts_only);
    idle(null.estimates_tails() && !options.refine, "precision", "p-values are not being refined");
    idle(null.estimates_tails() && options.refine && (options.weight == 0 || only_order),
         "precision", "p-values without weights are exact");
  }
  idle(only_order && options.weight != usual.weight && options.weight != 0, "weight",
       "the list has no scores");
  idle(options.collapse && options.duplicates && !tables.chip, "collapse",
       "there is no `chip`, and `duplicates` merges the repeated rows");
  idle(mode == Mode::phenotype && !options.blocks.empty() && !null.shuffles_labels(), "blocks",
       fmt::format("`null={}` moves no labels, so pairs and batches are ignored. The model "
                   "analysis takes them into account",
                   null.name()));

  const auto& sets = tables.sets.sets;
  idle(options.adjust == Adjust::collection &&
           std::ranges::all_of(
               sets,
               [&](const ListedSet& set) { return set.collection == sets.front().collection; }),
       "adjust", "all the sets are of one collection; give each collection in a file of its own");

  // The command line has none of these where they do not apply.
  const std::string other = fmt::format("the analysis is {}", mode_names[std::size_t(mode)]);
  idle(mode != Mode::phenotype && options.metric, "metric", other);
  idle(mode != Mode::phenotype && !options.class_column.empty(), "class_column", other);
  idle(mode != Mode::phenotype && !options.blocks.empty(), "blocks", other);
  idle(mode == Mode::preranked && !options.contrasts.empty(), "contrasts", other);
  idle(mode != Mode::model && !options.design.empty(), "design", other);
  idle(mode == Mode::preranked && options.values, "values", other);
  idle(mode != Mode::model && mode != Mode::perturb && !options.split.empty(), "split", other);
}

void warn_of_block(const Study& study, const Options& options,
                   std::span<const nulls::Prepared> block, Notices& notices) {
  const auto warn_once = [&](const char* code, const auto& text_for) {
    std::string first_text;
    std::vector<std::string> names;
    for (const nulls::Prepared& contrast : block) {
      const std::string text = text_for(contrast.observed.result);
      if (text.empty()) continue;
      if (names.empty()) first_text = text;
      names.push_back(study.contrasts[contrast.observed.result.contrast].name);
    }
    if (names.empty()) return;
    notices.warn(code, names.front(),
                 first_text + likewise({names.begin() + 1, names.end()}, "list"));
  };
  // Ranked lists were checked as a whole when they were read.
  if (has_samples(study.mode)) warn_once("heavy-ties", heavy_ties);
  warn_once("tied-sets", [&](const ContrastResult& result) { return tied_sets(study, result); });
  warn_once("coarse-p-values", [&](const ContrastResult& result) {
    return options.refine && !result.exhaustive ? "" : coarse_p_values(result, options.alternative);
  });
}

void check_control_guides(const Study& study, std::span<const std::uint32_t> significant,
                          Notices& notices) {
  std::size_t guides = 0;
  std::vector<std::string> found;
  for (std::size_t i = 0; i < significant.size(); ++i) {
    guides += study.contrasts[i].is_control ? 1 : 0;
    if (study.contrasts[i].is_control && significant[i] > 0)
      found.push_back(study.contrasts[i].name);
  }
  if (guides == 0) return;
  const std::string rate =
      fmt::format("{} of {} have a significant set, where up to 1 in 20 would by chance",
                  with_commas(found.size()), counted(guides, "control guide"));
  const bool is_chance =
      10 * found.size() <= guides ||
      boost::math::cdf(complement(boost::math::binomial(double(guides), significant_padj),
                                  double(found.size()) - 1)) > 0.01;
  if (is_chance) return notices.note("control-guides", {}, rate);
  notices.doubt(
      "failed-controls", {},
      fmt::format("{} ({}), so the screen's p-values are too small", rate, examples(found)),
      "Give `batch` or `split` for what else parts the cells, leave faulty guides out, or sum each "
      "guide's cells with permsea model.");
}

void warn_of_undefined_nes(std::size_t count, Notices& notices) {
  if (count == 0) return;
  notices.warn("undefined-nes", {},
               fmt::format("NES, FDR and FWER are NA for {}: no null score has the sign of their "
                           "ES. The list is skewed; more permutations, or a one-sided "
                           "`alternative`, may give them one.",
                           counted(count, "set")));
}

}  // namespace permsea::analysis
