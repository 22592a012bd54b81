// What a caller can ask for. Each option has the name of its flag, with underscores, and its
// initial value is the flag's default.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace permsea {

enum class Alternative {
  two_sided,
  greater,
  less,
  mixed,  ///< For models: the set's genes change more than others, in either direction.
};

/// What becomes of the directions of a set's members.
enum class Signs { use, ignore };
enum class Metric { signal2noise, ttest, diff, ratio, log2ratio, pearson, spearman };

/// How the values of several rows become those of one gene.
enum class Merge { absmax, max, min, mean, median, sum, refuse };

/// How identifiers of the sets are found among those of the data.
enum class Match {
  loose,  ///< Failing an exact match, letter case and version suffixes are ignored.
  exact,
};

/// What the numbers of an expression matrix are.
enum class Values { counts, log };

/// The sets among which p-values are adjusted, always within one contrast.
enum class Adjust {
  pooled,      ///< All of them.
  collection,  ///< Those of one collection.
};

/// What the scores of a ranked list are.
enum class Scale {
  t,  ///< t or z statistics, whose size says how much of the list is noise.
  unknown,
};

/// Everything besides the data that can change a result.
struct Options {
  std::uint64_t permutations = 10000;
  std::uint64_t seed = 1;
  std::uint32_t min_size = 15;  ///< Of a set, after its members are matched to the genes.
  std::uint32_t max_size = 500;
  double weight = 1;  ///< The exponent on the scores; 0 is the unweighted statistic.
  Alternative alternative = Alternative::two_sided;
  std::uint64_t keep_null = 0;  ///< The scores of this many permutations are returned.
  bool refine = true;           ///< Go beyond `permutations` where they are too few.
  double precision = 0.5;       ///< The standard error of a sampled log2 p, at p = 1e-6.

  std::optional<Merge> collapse;    ///< Of probes. Unset: absmax for lists, max for expression.
  std::optional<Merge> duplicates;  ///< Of rows with one identifier. Unset: as `collapse`.

  Match match = Match::loose;
  bool strict = false;  ///< A contrast that cannot be tested fails the analysis.

  // For comparisons of samples.
  std::optional<Metric> metric;        ///< Unset: signal2noise for classes, pearson for numbers.
  std::string null;                    ///< "labels" or "genes". Empty: the analysis' usual null.
  std::string class_column;            ///< Empty: the only column that can be meant.
  std::string blocks;                  ///< The column of pairs or batches, if there is one.
  std::vector<std::string> contrasts;  ///< "A:B" or "A:rest". Empty: all that the classes suggest.

  // For linear models, where a contrast is "column:A:B", a numeric column, or a sum of
  // coefficients.
  std::string design;            ///< In R's notation, such as "~ donor + condition".
  std::optional<Values> values;  ///< Unset: told from their distribution.
  std::string split;             ///< A column, each of whose values gets a model of its own.

  Adjust adjust = Adjust::pooled;
  std::optional<Scale> scale;  ///< For robust p-values. Unset: told from the name of the scores.
  /// Codes of doubts, such as "cut-list", that are warned of and do not stop the analysis.
  std::vector<std::string> allow = {};
  Signs signs = Signs::use;
  std::vector<std::string> references = {};  ///< For models: "column=level".
  /// The fewest cells in a sum. Unset: 10, or 1 for the columns of bulk samples.
  std::optional<std::uint32_t> min_cells = {};
  double min_count = 10;  ///< The reads that a gene needs in enough samples, as in edgeR.
};

/// Where to compute. It never changes a result.
struct Hardware {
  std::string device = "auto";  ///< Or "gpu", "cpu", "opencl" or "opencl:I".
  std::uint32_t threads = 0;    ///< 0 for every core that the process may use.
};

}  // namespace permsea
