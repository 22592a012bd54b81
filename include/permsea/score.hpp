// Scores of gene sets in each cell or sample, on arrays in memory. See docs/score.md.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "permsea/control.hpp"
#include "permsea/data.hpp"
#include "permsea/error.hpp"
#include "permsea/notice.hpp"
#include "permsea/options.hpp"

namespace permsea {

enum class ScoreMethod { ucell, aucell, ssgsea };

/// Each option has the name and the default of its flag in `permsea score`, with underscores.
struct ScoreOptions {
  std::optional<ScoreMethod> method;  ///< Unset: UCell for cells, and ssGSEA for bulk samples.
  std::uint64_t permutations = 1000;  ///< Control sets for each set; 0 for scores alone.
  std::uint64_t seed = 1;
  std::uint32_t min_size = 3;  ///< Of a set, after its members are matched to the genes.
  std::uint32_t max_size = 500;
  /// The last rank that counts. Unset: 1,500 for UCell, and 5 % of the genes for AUCell.
  std::optional<std::uint32_t> max_rank;
  std::optional<double> weight;  ///< ssGSEA's exponent on the ranks. Unset: 0.25.
  std::uint32_t bins = 100;      ///< Of mean expression. A control's genes come from the same bins.
  Alternative alternative = Alternative::greater;

  std::optional<Merge> collapse;    ///< Of probes. Unset: max.
  std::optional<Merge> duplicates;  ///< Of rows with one identifier. Unset: as `collapse`.
  Match match = Match::loose;
  /// If set, to either kind, values that look scaled are ranked all the same.
  std::optional<Values> values;
  /// Codes of doubts, such as "cut-list", that are warned of and do not stop the analysis.
  std::vector<std::string> allow = {};
  Signs signs = Signs::use;
};

/// Each matrix is cells by sets, with a cell's values together, and the cells in the order given.
struct Scores {
  std::vector<std::string> sets;     ///< Those that were scored, in byte order.
  std::vector<std::uint32_t> sizes;  ///< Their members among the genes, up and down together.
  std::vector<float> score;
  std::vector<float> z;     ///< Empty without controls, as is pval. NaN if it would be infinite.
  std::vector<float> pval;  ///< Never 0.
  std::vector<Notice> notices;
};

/// Scores each set in each column of `expression`, and gives the numbers of `permsea score`, bit
/// for bit. The matrix is read where it lies, a block of columns at a time, and is never copied
/// whole. Sparse matrices are read fastest with a cell's values together (Order::column_major).
/// A member written as "CD8A-" counts against its set. Progress is in cells.
///
/// It keeps the promises of permsea.hpp, and throws as its functions do.
[[nodiscard]] Scores score(const GeneTable& expression, std::span<const GeneSet> sets,
                           const ScoreOptions& options = {}, const Control& control = {});

}  // namespace permsea
