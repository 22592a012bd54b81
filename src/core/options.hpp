// What the user asked for. The initial values are the defaults that --help shows.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace permsea {

enum class Mode { preranked, phenotype };
enum class Alternative { two_sided, greater, less };
enum class Metric { signal2noise, ttest, diff, ratio, log2ratio, pearson, spearman };

[[nodiscard]] constexpr bool is_correlation(Metric metric) {
  return metric == Metric::pearson || metric == Metric::spearman;
}

enum class NullModel { labels, genes };

// The command-line spelling of each enumerator, in order.
inline constexpr std::array<std::string_view, 2> mode_names = {"preranked", "phenotype"};
inline constexpr std::array<std::string_view, 3> alternative_names = {"two-sided", "greater",
                                                                      "less"};
inline constexpr std::array<std::string_view, 7> metric_names = {
    "signal2noise", "ttest", "diff", "ratio", "log2ratio", "pearson", "spearman"};
inline constexpr std::array<std::string_view, 2> null_model_names = {"labels", "genes"};

/// Which files to read, and how. An empty string means "detect it".
struct InputOptions {
  std::vector<std::string> sets;
  std::string chip;
  std::string collapse;
  std::string duplicates;
  std::string id_column;

  std::vector<std::string> ranks;
  std::string score_column;
  std::string score;
  bool all_columns = false;

  std::string expression;
  std::string classes;
  std::string class_column;
  std::string blocks;
  std::vector<std::string> contrasts;
};

/// Everything that can change a result.
struct Options {
  Mode mode = Mode::preranked;
  InputOptions input;
  std::uint64_t permutations = 10000;
  std::uint64_t seed = 1;
  std::uint32_t min_size = 15;
  std::uint32_t max_size = 500;
  double weight = 1;
  Alternative alternative = Alternative::two_sided;
  std::uint64_t keep_null = 0;
  bool refine = true;
  double precision = 0.5;
  std::optional<Metric> metric;  ///< Unset: signal2noise for classes, pearson for numbers.
  NullModel null_model = NullModel::labels;
};

}  // namespace permsea
