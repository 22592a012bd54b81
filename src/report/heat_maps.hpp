// Chooses and scales what the report's two heat maps show.
#pragma once

#include <cstddef>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "io/record/results_file.hpp"

namespace permsea::report {

struct ExpressionMap {
  std::vector<std::string> samples;  ///< By falling label; evenly thinned if there are many.
  std::vector<double> labels;
  std::vector<std::uint32_t> genes;
  /// For each gene, a letter a sample: its z-score in fifths, from 'a' (-2.4 or less) through 'm'
  /// (0) to 'y', or ' ' if it is missing.
  std::vector<std::string> rows;
};

/// For as many of `wanted`, from the first on, as fit in `cells`. Genes may repeat.
[[nodiscard]] ExpressionMap expression_map(const io::ResultsFile& file,
                                           std::span<const double> labels,
                                           std::span<const std::uint32_t> wanted,
                                           std::size_t cells);

/// Picks the sets that lead the most contrasts, and the contrasts with the most significant sets.
class NesMapBuilder {
 public:
  explicit NesMapBuilder(const io::ResultsFile& file);

  /// What a contrast says for its sets. It is far smaller than its rows.
  struct Vote {
    std::vector<std::uint32_t> sets;
    std::vector<double> merits;
    double significant = 0;
  };
  [[nodiscard]] static Vote vote_of(std::span<const io::StoredRow> rows);

  void add(const io::StoredContrast& contrast, const Vote& vote);
  /// Its `sets`; its `contrasts`, by their positions among those that were added; and their `nes`
  /// and `verdicts`, as [set][contrast]. An untested set has no NES.
  [[nodiscard]] nlohmann::json build(unsigned threads) const;

 private:
  const io::ResultsFile& file_;
  std::vector<const io::StoredContrast*> contrasts_;
  std::vector<double> contrast_merits_;
  std::vector<double> set_merits_;
};

}  // namespace permsea::report
