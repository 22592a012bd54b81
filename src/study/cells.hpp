// The genes and sets of a matrix that is too large to hold, and the cleaning of one cell at a time.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "permsea/score.hpp"
#include "study/assembly.hpp"

namespace permsea::study {

/// What becomes of each feature, which is a row of the table as it was given.
struct FeatureRules {
  /// The feature that stands for each one's gene: usually itself, and `unmatched` if it is dropped.
  Numbers stand_ins;
  /// The features of each gene that has several, as GeneRows::rows_of() orders them.
  std::vector<Numbers> merged;
  Numbers ids;  ///< By feature: equal for those of a gene that have one identifier.
  Merge collapse = Merge::max;
  Merge duplicates = Merge::max;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(stand_ins, merged, ids, collapse, duplicates);
  }
};

/// Members are indices into CellStudy::features, ascending. The two lists share none.
struct SignedSet {
  std::string name;
  std::string description;
  Numbers up;
  Numbers down;

  [[nodiscard]] std::uint32_t size() const { return up.size() + down.size(); }
};

struct CellStudy {
  std::string origin;
  FeatureRules rules;
  Numbers features;             ///< The stand-in of each gene, in byte order of the genes.
  std::vector<SignedSet> sets;  ///< Those to score, in byte order. There is at least one.
  Names left_out;               ///< The names of the other sets.
};

/// Fills all of `cells` but its sets, and returns the genes in byte order.
Names map_features(Matrix matrix, std::span<const std::uint32_t> passed_over, Assembly& assembly,
                   CellStudy& cells);

/// Uses the sets, the chip, and the ids and origin of the expression matrix in `tables`. Features
/// that are not genes are listed in `passed_over`, ascending. Throws InputError if no set is left.
[[nodiscard]] CellStudy assemble_cells(Tables tables, std::span<const std::uint32_t> passed_over,
                                       const ScoreOptions& options, Notices& notices);

/// Gives each gene of a cell one value. For one thread.
class CellCleaner {
 public:
  /// `rules` must outlive this.
  explicit CellCleaner(const FeatureRules& rules);

  /// Calls use(features, values) with the stand-in of each gene that has a value, once, in any
  /// order. A cell that needs no change is passed on as it is.
  template <class Value, class Use>
  void clean(std::span<const std::int32_t> features, std::span<const Value> values, Use use) {
    if (keeps_all_ && ascends(features)) return use(features, values);
    values_.assign(values.begin(), values.end());
    merge(features);
    use(std::span<const std::int32_t>(features_), std::span<const double>(values_));
  }

 private:
  [[nodiscard]] static bool ascends(std::span<const std::int32_t> features);
  void merge(std::span<const std::int32_t> features);

  const FeatureRules& rules_;
  bool keeps_all_ = true;
  Numbers merged_gene_;  ///< By stand-in: its place in `rules_.merged`, or `unmatched`.
  // These two are all zero between cells.
  std::vector<double> by_feature_;
  std::vector<std::uint8_t> is_listed_;
  std::vector<std::int32_t> features_;
  std::vector<double> values_;
  std::vector<double> merging_;
};

}  // namespace permsea::study
