// The options' names and spellings.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "permsea/options.hpp"

namespace permsea {

/// The kind of analysis: a subcommand, or a function of the library.
enum class Mode { preranked, phenotype, model, perturb };

[[nodiscard]] constexpr bool is_correlation(Metric metric) {
  return metric == Metric::pearson || metric == Metric::spearman;
}

// The spelling of each enumerator, in order.
inline constexpr std::array<std::string_view, 4> mode_names = {"preranked", "phenotype", "model",
                                                               "perturb"};
inline constexpr std::array<std::string_view, 2> match_rule_names = {"loose", "exact"};
inline constexpr std::array<std::string_view, 2> adjust_names = {"pooled", "collection"};
inline constexpr std::array<std::string_view, 2> scale_names = {"t", "unknown"};
inline constexpr std::array<std::string_view, 2> values_names = {"counts", "log"};
inline constexpr std::array<std::string_view, 4> alternative_names = {"two-sided", "greater",
                                                                      "less", "mixed"};
inline constexpr std::array<std::string_view, 2> signs_names = {"use", "ignore"};
inline constexpr std::array<std::string_view, 7> metric_names = {
    "signal2noise", "ttest", "diff", "ratio", "log2ratio", "pearson", "spearman"};
inline constexpr std::array<std::string_view, 7> merge_names = {"absmax", "max", "min",   "mean",
                                                                "median", "sum", "refuse"};

[[nodiscard]] constexpr Merge collapse_rule(const Options& options, Mode mode) {
  return options.collapse.value_or(mode == Mode::preranked ? Merge::absmax : Merge::max);
}

[[nodiscard]] constexpr bool has_samples(Mode mode) {
  return mode == Mode::phenotype || mode == Mode::model;
}

/// Whether the null is that of random gene sets, whose results have robust p-values.
[[nodiscard]] inline bool draws_gene_sets(const Options& options, Mode mode) {
  return mode == Mode::preranked || options.null == "genes";
}

/// Messages name an option in backticks, as `min_size` or `metric=diff`, which suits a caller of
/// the library. This respells them for the command line: --min-size, --metric diff.
[[nodiscard]] std::string with_flags(std::string_view message);
/// The reverse, for a message that a run stored. A flag's value stays outside the backticks.
[[nodiscard]] std::string without_flags(std::string_view message);

}  // namespace permsea
