#include "nulls/rotation/residuals.hpp"

#include <algorithm>
#include <span>

#include "core/arithmetic.hpp"
#include "study/model/least_squares.hpp"
#include "study/vectors.hpp"

namespace permsea::nulls {
namespace {

using study::dot;
using study::Vector;

/// These solve a study of up to so many residuals exactly, and find the main patterns of a larger
/// one, in time that grows only as its size.
constexpr u32 most_gradient_steps = 8;
/// Pairs of genes times residuals, for each gene.
constexpr u32 products_a_gene = 256;
/// One residual shows no correlation, so a high one is assumed.
constexpr double unseen_correlation = 0.2;

std::span<const double> residuals_of(const ModelFit& fit, std::size_t gene) {
  return std::span(fit.coordinates).subspan(gene * fit.width + fit.effects, fit.residual_df);
}

}  // namespace

// Least squares by conjugate gradients. Genes are weighted as a rotation scales them, so that a few
// of very large t do not decide the fit.
Vector part_like_residuals(const ModelFit& fit, const Vector& t) {
  const std::size_t genes = fit.t.size();
  const double df = fit.total_df(fit.residual_df);
  Vector weights(genes);
  Vector left(genes);
  for (std::size_t gene = 0; gene < genes; ++gene) {
    weights[gene] = 1 / sqrt(1 + fit.effects * fit.t[gene] * fit.t[gene] / df);
    left[gene] = t[gene] * weights[gene];
  }

  Vector fitted(genes);
  Vector direction(fit.residual_df);
  Vector change(genes);
  double last_slope = 1;
  for (u32 step = 0; step < std::min(most_gradient_steps, fit.residual_df); ++step) {
    Vector gradient(fit.residual_df);
    for (std::size_t gene = 0; gene < genes; ++gene) {
      const double factor = left[gene] * weights[gene] / fit.moderated_sds[gene];
      const std::span<const double> residuals = residuals_of(fit, gene);
      for (u32 i = 0; i < fit.residual_df; ++i) gradient[i] += factor * residuals[i];
    }
    const double slope = dot(gradient, gradient);
    if (!(slope > 1e-12 * double(genes))) break;
    for (u32 i = 0; i < fit.residual_df; ++i)
      direction[i] = gradient[i] + slope / last_slope * direction[i];
    last_slope = slope;

    double squares = 0;
    for (std::size_t gene = 0; gene < genes; ++gene) {
      change[gene] = dot(residuals_of(fit, gene), direction) / fit.moderated_sds[gene];
      squares += change[gene] * weights[gene] * change[gene] * weights[gene];
    }
    for (std::size_t gene = 0; gene < genes; ++gene) {
      fitted[gene] += slope / squares * change[gene];
      left[gene] -= slope / squares * change[gene] * weights[gene];
    }
  }
  return fitted;
}

// Genes are paired far apart in the order of their names, since neighbours are often relatives.
double residual_correlation(const ModelFit& fit) {
  if (fit.residual_df == 1) return unseen_correlation;
  std::vector<std::span<const double>> varying;
  Vector squares;
  for (std::size_t gene = 0; gene < fit.t.size(); ++gene) {
    if (fit.variances[gene] == 0) continue;
    varying.push_back(residuals_of(fit, gene));
    squares.push_back(dot(varying.back(), varying.back()));
  }
  const std::size_t genes = varying.size();
  if (genes < 2) return unseen_correlation;
  const std::size_t shifts = std::clamp<u32>(products_a_gene / fit.residual_df, 1, 64);
  double sum = 0;
  for (std::size_t turn = 1; turn <= shifts; ++turn) {
    const std::size_t shift = std::max<std::size_t>(turn * genes / (2 * shifts + 1), 1);
    for (std::size_t gene = 0; gene < genes; ++gene) {
      const std::size_t other = (gene + shift) % genes;
      const double product = dot(varying[gene], varying[other]);
      sum += product / squares[gene] * (product / squares[other]);
    }
  }
  const double by_chance = 1.0 / fit.residual_df;
  return sqrt(larger(sum / double(shifts * genes) - by_chance, 0) / (1 - by_chance));
}

}  // namespace permsea::nulls
