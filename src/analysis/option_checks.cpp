#include "analysis/option_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nulls/null.hpp"

namespace permsea::analysis {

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

}  // namespace permsea::analysis
