// The empirical Bayes prior of the genes' variances (Smyth 2004), with a trend over their mean
// expression, as limma 3.54 defines it for eBayes(trend = TRUE).
#pragma once

#include <span>
#include <vector>

namespace permsea::nulls {

struct VariancePrior {
  double df = 0;                  ///< Infinite if the variances scatter no more than chance has it.
  std::vector<double> variances;  ///< By gene; above 0.
};

/// Each argument has an entry for each of at least two genes, and `dfs` are above 0.
[[nodiscard]] VariancePrior fit_prior(std::span<const double> variances,
                                      std::span<const double> dfs, std::span<const double> means);

}  // namespace permsea::nulls
