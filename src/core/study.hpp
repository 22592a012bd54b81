// The inputs once read, deduplicated and matched. Nothing here depends on the order of input rows.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/options.hpp"

namespace permsea {

/// Every set that was read, whatever its size, in byte order of their unique names.
struct GeneSets {
  std::vector<std::string> names;
  std::vector<std::string> descriptions;
  std::vector<std::string> collections;
  std::vector<std::uint32_t> listed_sizes;  ///< Distinct members in the file, before matching.
  std::vector<std::uint64_t> offsets = {0};
  std::vector<std::uint32_t> members;  ///< Indices into Study::genes, ascending within a set.
  /// Beside `members`: 1 for one that counts against its set. Empty if none does.
  std::vector<std::uint8_t> down = {};
  std::vector<std::string> titles = {};  ///< What people are shown: see titles_of().

  [[nodiscard]] std::span<const std::uint32_t> members_of(std::size_t set) const {
    return std::span(members).subspan(offsets[set], offsets[set + 1] - offsets[set]);
  }
  /// Empty if `down` is.
  [[nodiscard]] std::span<const std::uint8_t> down_of(std::size_t set) const {
    return down.empty() ? std::span(down)
                        : std::span(down).subspan(offsets[set], offsets[set + 1] - offsets[set]);
  }
};

namespace study {
class LinearModel;
}

/// A model's columns and its noise, which its contrasts share.
struct Design {
  std::vector<std::string> coefficients;
  std::vector<double> values;  ///< [sample][coefficient]. Some columns may follow from others.
  std::vector<double> weights = {};  ///< One over each sample's variance. Empty if they are equal.
  std::vector<std::uint32_t> subjects =
      {};                  ///< Each sample's, from 0. Empty if they are independent.
  double correlation = 0;  ///< Of two samples of one subject.
  bool averages = false;   ///< Only each subject's mean is fitted.
  std::shared_ptr<const study::LinearModel> model = {};
};

/// The control cells that a perturbation's null is drawn from. Each value is a byte.
struct ControlCells {
  std::vector<std::uint32_t> genes;  ///< Indices into Study::genes, ascending.
  std::uint32_t cells = 0;
  std::uint32_t words = 0;  ///< Of one cell: a byte for each gene, padded to whole panels.
  std::vector<std::uint32_t> values;  ///< [cell][word], with the first gene in the lowest byte.
  std::vector<double> means;          ///< By gene: of its bytes,
  std::vector<double> steps;          ///< and how many standard deviations 1 is.
  std::vector<double> normal_scores;  ///< By position in a list, from the top.
  std::uint64_t checksum = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(genes, cells, words, values, means, steps, normal_scores, checksum);
  }
};

/// A perturbation's null. Those that are equal have the same draws.
struct Resampling {
  std::shared_ptr<const ControlCells> controls;
  std::uint32_t drawn = 0;  ///< The cells of one draw.
  double excess = 0;        ///< The variance that is added to each gene's z.

  bool operator==(const Resampling&) const = default;
};

/// One ranked list, or one comparison of samples.
struct Contrast {
  std::string name;      ///< Unique in the study.
  std::string positive;  ///< What a positive score means: "ALL", "higher age", "top of the list".
  std::string negative;
  std::string part;   ///< Its value of Options::split.
  double weight = 1;  ///< The exponent in force: 0 for a list without scores.

  // Preranked.
  std::string ranked_by;       ///< What the scores are, such as "stat"; empty if that is not known.
  std::vector<double> scores;  ///< One for each of Study::genes; finite, or NaN if not in the list.
  /// Set if `scores` is empty until Study::fetch_scores fills it.
  struct Stored {
    std::uint32_t table = 0;
    std::uint32_t column = 0;
    std::uint32_t genes = 0;  ///< That have a score.
  };
  std::optional<Stored> stored;

  // Phenotype. The three vectors of samples run in parallel.
  Metric metric = Metric::signal2noise;
  bool continuous = false;
  std::vector<std::uint32_t> samples;  ///< Indices into Study::samples, ascending.
  std::vector<double> labels;          ///< 1 for the positive class and 0, or the finite profile.
  std::vector<std::uint32_t> blocks;   ///< Labels move only within a block. All 0 without blocks.
  std::vector<std::uint32_t> genes;    ///< Those of Study::genes that can be scored, ascending.

  // Model, which also fills `samples` and `genes`. Its `labels` are NaN for the samples that it
  // does not compare.
  std::shared_ptr<const Design> design;
  std::vector<double> combination;  ///< What is tested, as a weight for each coefficient.
  std::vector<std::vector<double>>
      joined;                       ///< More of those, which an F-test takes together with it.
  std::vector<std::string> levels;  ///< Of such a test: what its labels 0, 1, 2, ... stand for.
  std::optional<double> detection_limit;  ///< What a gene counts as in a class that never shows it.
  std::string
      treatment;  ///< Sentences for the methods, if there is more to say than least squares.

  // Perturb, whose `scores` are stored z statistics.
  Resampling resampling;
  std::uint32_t cells = 0;
  bool is_control = false;  ///< A control guide, tested as a perturbation is.
};

/// How a linear model's data became Study::expression.
struct ModelData {
  std::string formula;  ///< Empty if a design matrix was given.
  Values values = Values::log;
  // These two are by sample, and are empty for log values.
  std::vector<double> library_sizes;
  std::vector<double> norm_factors;
  std::vector<std::string> covariates;          ///< The sheet's columns that the design uses,
  std::vector<std::vector<std::string>> cells;  ///< and their cells: [covariate][sample].
};

/// A column or comparison that cannot be tested, while others can.
struct SkippedContrast {
  std::string name;
  std::string reason;
};

struct InputFile {
  std::string role;  ///< The flag that named it, without dashes.
  std::string name;
  std::string checksum;  ///< Of the bytes as read, such as "crc32:1c291ca3".
};

/// A study of more than these is a screen, whose output is made for many.
inline constexpr std::size_t most_contrasts_apart = 16;

struct Study {
  Mode mode = Mode::preranked;
  std::vector<std::string> genes;    ///< Unique, in byte order, so that an index breaks a tie.
  std::vector<std::string> symbols;  ///< Of each gene, if any input has them; or else empty.
  GeneSets sets;
  std::vector<Contrast> contrasts;  ///< Each has at least one set that can be tested.
  std::vector<SkippedContrast> skipped;
  std::vector<std::string> samples;
  std::vector<double> expression;  ///< [gene][sample]; below 1e100 in size, or NaN if missing.
  ModelData model;
  std::vector<InputFile> inputs;
  std::uint64_t cells_checksum =
      0;  ///< Of what was made of cells, whose file has none for its values.
  std::vector<std::uint32_t> tested_sets;  ///< Those that any contrast tests, ascending.
  /// Gives their scores to the stored ones among copies of contrasts. Safe from any thread.
  std::function<void(std::span<Contrast> lists, unsigned threads)> fetch_scores;

  [[nodiscard]] const std::vector<std::string>& shown_genes() const {
    return symbols.empty() ? genes : symbols;
  }
};

/// Why a set was not tested in a contrast.
enum class LeftOut : std::uint8_t { too_small, too_large, whole_list };

struct LeftOutSet {
  std::uint32_t set = 0;
  std::uint32_t size = 0;  ///< Members in the contrast's list.
  LeftOut reason = LeftOut::too_small;
};

}  // namespace permsea
