// Every gene's linear model and moderated t for one contrast.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/results.hpp"
#include "core/study.hpp"
#include "nulls/rotation/moderation.hpp"

namespace permsea::nulls {

/// Vectors follow Contrast::genes.
struct ModelFit {
  std::uint32_t residual_df = 0;  ///< Of a gene that has every value.
  /// [gene][1 + residual_df]: the effect, then the residuals in an orthonormal basis. Without
  /// signal each has the gene's variance, also when the gene lacks values.
  std::vector<double> coordinates;
  std::vector<double> log_fold_changes;
  std::vector<double> means;
  std::vector<double> variances;
  std::vector<double> dfs;
  VariancePrior prior;
  double pooled_df = 0;  ///< The sum of `dfs`.
  std::vector<double> moderated_sds;
  std::vector<double> t;

  /// Of the moderated t of a gene with `df` of its own. The prior cannot know more than the data.
  [[nodiscard]] double total_df(double df) const;
};

[[nodiscard]] ModelFit fit_model(const Study& study, const Contrast& contrast, unsigned threads);

/// The findings for `ranked_genes`, which are the contrast's genes in any order.
[[nodiscard]] GeneFits gene_fits(const ModelFit& fit, const Contrast& contrast,
                                 std::span<const std::uint32_t> ranked_genes);

}  // namespace permsea::nulls
