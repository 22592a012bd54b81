// A finished results.h5, read one contrast at a time. The report, figures and exports start here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/placed_members.hpp"
#include "core/results.hpp"
#include "io/hdf5/h5_reader.hpp"
#include "io/record/columns.hpp"

namespace permsea::io {

struct StoredContrast {
  std::size_t index = 0;
  std::string name;
  std::string positive;
  std::string negative;
  double weight = 1;
  std::uint64_t permutations = 0;
  std::uint64_t further = 0;
  bool exhaustive = false;
  bool is_joint = false;  ///< An F-test, which has no direction.
  std::string part;
  std::string ranked_by;
  std::optional<Scale> scale;  ///< Set if the rows have robust p-values.
  RowRange rows;
  RowRange ranking;  ///< In compact results, only its count has a meaning.
};

/// `leading_edge` stays empty: see Ranking::leading_edge(). `null_row` counts over all contrasts.
struct StoredRow : SetResult {
  std::uint32_t leading_edge_size = 0;

  /// Whether the leading edge is at the bottom of the list.
  [[nodiscard]] bool at_bottom() const { return es < 0; }
};

/// A contrast's observed list.
class Ranking {
 public:
  Ranking(std::vector<std::uint32_t> genes, std::vector<double> scores, std::size_t all_genes,
          bool uses_signs);

  [[nodiscard]] const std::vector<std::uint32_t>& genes() const { return genes_; }
  [[nodiscard]] const std::vector<double>& scores() const { return scores_; }

  /// Those of the row's members that are in the list.
  [[nodiscard]] PlacedMembers place(const GeneSets& sets, const StoredRow& row) const;
  /// Genes, the outermost first.
  [[nodiscard]] std::vector<std::uint32_t> leading_edge(const GeneSets& sets,
                                                        const StoredRow& row) const;

 private:
  bool uses_signs_;
  std::vector<std::uint32_t> genes_;
  std::vector<double> scores_;
  std::vector<std::uint32_t> rank_of_gene_;
};

/// Throws InputError if the file is missing or damaged. Every index that it returns is in range.
class ResultsFile {
 public:
  explicit ResultsFile(const std::filesystem::path& folder);

  [[nodiscard]] const H5Reader& h5() const { return h5_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const std::vector<std::string>& genes() const { return study_.genes; }
  /// Of each gene, if the run had any; or else empty.
  [[nodiscard]] const std::vector<std::string>& symbols() const { return study_.symbols; }
  [[nodiscard]] const std::vector<std::string>& shown_genes() const { return study_.shown_genes(); }
  [[nodiscard]] const GeneSets& sets() const { return study_.sets; }
  [[nodiscard]] const std::vector<StoredContrast>& contrasts() const { return contrasts_; }
  [[nodiscard]] bool has_samples() const { return h5_.has("/samples"); }
  [[nodiscard]] bool has_model() const { return h5_.has("/model"); }
  [[nodiscard]] bool is_robust() const { return robust_; }
  [[nodiscard]] Columns columns() const {
    return {robust_, h5_.has("/contrasts/split"), h5_.has("/results/padj_screen")};
  }
  /// Written with --compact: it has matrices, the rows of significant sets, and no rankings.
  [[nodiscard]] bool is_compact() const { return compact_; }
  /// Throws InputError if it is compact, saying that `purpose` needs what it lacks.
  void require_full(const std::string& purpose) const;

  /// By ascending p, with only set, size, es, nes, log10_pval, padj, padj_robust, fdr, fwer, group
  /// and theme filled in. The sets that compact results have no row for come last, with NaN for fdr
  /// and fwer, and a size of 0 if it is not known.
  [[nodiscard]] std::vector<StoredRow> tested_rows(const StoredContrast& contrast) const;
  /// Those of each of `contrasts`. Neighbours are read together, as they share chunks of the file.
  [[nodiscard]] std::vector<std::vector<StoredRow>> tested_rows(
      std::span<const StoredContrast> contrasts) const;
  /// By ascending p, with every column of results.tsv.
  [[nodiscard]] std::vector<StoredRow> rows(const StoredContrast& contrast) const;
  [[nodiscard]] Ranking ranking(const StoredContrast& contrast) const;
  /// Of a model, in the order of the ranking. NaN for an F-test.
  [[nodiscard]] std::vector<double> moderated_t(const StoredContrast& contrast) const;

 private:
  void read_contrasts();
  /// Each of `neighbours` must follow the one before it in the file.
  [[nodiscard]] std::vector<std::vector<StoredRow>> brief_rows(
      std::span<const StoredContrast> neighbours) const;
  void add_insignificant(const StoredContrast& contrast, std::vector<StoredRow>& rows) const;

  H5Reader h5_;
  Settings settings_;
  Study study_;  ///< Only its genes, symbols and sets.
  std::vector<StoredContrast> contrasts_;
  bool compact_;
  bool has_themes_;
  bool robust_;
  std::vector<std::uint32_t> matrix_sets_;
};

}  // namespace permsea::io
