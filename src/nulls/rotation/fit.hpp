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
  std::uint32_t effects = 1;
  std::uint32_t residual_df = 0;  ///< Of a gene that has every value.
  /// [gene][width]: the effects, then the residuals that are to be rotated, in an orthonormal
  /// basis. Without signal each has the gene's variance, also when the gene lacks values.
  std::vector<double> coordinates;
  std::uint32_t width = 0;
  std::vector<double> log_fold_changes;
  std::vector<double> means;
  std::vector<double> variances;
  std::vector<double> dfs;
  VariancePrior prior;
  double pooled_df = 0;  ///< The sum of `dfs`.
  std::vector<double> moderated_sds;
  std::vector<double> t;  ///< With several effects, the root of F.

  /// Of the moderated t of a gene with `df` of its own. The prior cannot know more than the data.
  [[nodiscard]] double total_df(double df) const;
};

[[nodiscard]] ModelFit fit_model(const Study& study, const Contrast& contrast, unsigned threads);

/// Takes the coordinates out of `fit`, and gives the fit that knows only their residuals.
[[nodiscard]] ModelFit take_rotated_part(ModelFit& fit);

/// The findings for `ranked_genes`, which are the contrast's genes in any order.
[[nodiscard]] GeneFits gene_fits(const ModelFit& fit, const Contrast& contrast,
                                 std::span<const std::uint32_t> ranked_genes);

}  // namespace permsea::nulls
