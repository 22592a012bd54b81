#include "nulls/rotation/excess.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "nulls/rotation/distributions.hpp"
#include "nulls/rotation/residuals.hpp"
#include "study/vectors.hpp"

namespace permsea::nulls {
namespace {

// Correlation between genes makes a whole list wider than Student's t by chance, and the more so
// the stronger it is. A list that is wider than that allows is taken for signal.
constexpr double least_width = 1;
constexpr double most_width_of_any = 1.5;
constexpr double log_width_by_correlation = 5;

/// The expected sizes of `count` values of `student`, ascending.
std::vector<double> quantiles_of(const StudentT& student, std::size_t count) {
  std::vector<double> quantiles(count);
  for (std::size_t rank = 0; rank < count; ++rank) {
    quantiles[rank] = student.quantile((double(count - rank) - 0.5) / double(count),
                                       rank > 0 ? quantiles[rank - 1] : 0);
  }
  return quantiles;
}

}  // namespace

std::vector<double> split_off_excess(ModelFit& fit) {
  const std::size_t genes = fit.t.size();
  // By effect and gene. `sizes` are the lengths of what each gene has of its own.
  std::vector<std::vector<double>> shared;
  std::vector<std::vector<double>> own(fit.effects, std::vector<double>(genes));
  std::vector<double> sizes(genes);
  for (std::vector<double>& t : own) {
    for (std::size_t gene = 0; gene < genes; ++gene)
      t[gene] = fit.coordinates[gene * fit.width + shared.size()] / fit.moderated_sds[gene];
    shared.push_back(part_like_residuals(fit, t));
    for (std::size_t gene = 0; gene < genes; ++gene) {
      t[gene] -= shared.back()[gene];
      sizes[gene] += t[gene] * t[gene];
    }
  }
  for (double& size : sizes) size = sqrt(size);
  const std::vector<u32> order = study::order_by(genes, [&](u32 gene) { return sizes[gene]; });
  const std::vector<double> quantiles =
      quantiles_of(StudentT(fit.total_df(fit.residual_df), fit.effects), genes);

  // The smaller half of the list gives its width, since signal sits mostly in the larger half.
  double observed = 0;
  double expected = 0;
  for (std::size_t rank = 0; rank < genes / 2; ++rank) {
    observed += sizes[order[rank]];
    expected += quantiles[rank];
  }
  const double most_width =
      larger(most_width_of_any, portable_exp(log_width_by_correlation * residual_correlation(fit)));
  // Noise that widens a list moves some genes far more than others, so it widens the ends most.
  const double middle = observed / expected;
  const double width = std::clamp(middle * sqrt(middle), least_width, most_width);

  std::vector<double> excess(genes);
  for (std::size_t rank = 0; rank < genes; ++rank) {
    const std::size_t gene = order[rank];
    const double noise = width * quantiles[rank];
    if (sizes[gene] <= noise) continue;
    const double share = noise / sizes[gene];
    for (u32 i = 0; i < fit.effects; ++i)
      fit.coordinates[gene * fit.width + i] =
          (shared[i][gene] + share * own[i][gene]) * fit.moderated_sds[gene];
    excess[gene] = std::copysign(sizes[gene], own[0][gene]) * sqrt(1 - share * share);
  }
  return excess;
}

}  // namespace permsea::nulls
