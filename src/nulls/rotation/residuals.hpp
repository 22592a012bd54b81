// What the residuals of a fit say of the noise that genes share.
#pragma once

#include <vector>

#include "nulls/rotation/fit.hpp"

namespace permsea::nulls {

/// By gene, the part of one effect's `t` that follows a pattern which the residuals also show
/// across the genes: the fitted values of a regression of t on them.
[[nodiscard]] std::vector<double> part_like_residuals(const ModelFit& fit,
                                                      const std::vector<double>& t);

/// The root mean square of the correlation between two genes, less what chance adds to it.
[[nodiscard]] double residual_correlation(const ModelFit& fit);

}  // namespace permsea::nulls
