#include "nulls/rotation/excess.hpp"

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"
#include "nulls/rotation/distributions.hpp"

namespace permsea::nulls {
namespace {

// Correlation between genes makes a whole list wider or narrower than Student's t, by chance. Nine
// in ten real studies with no signal lie between these widths. A wider list is taken for signal.
constexpr double least_width = 0.8;
constexpr double most_width = 1.6;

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
  std::vector<u32> order(genes);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](u32 gene) { return fabs(fit.t[gene]); });
  const std::vector<double> quantiles =
      quantiles_of(StudentT(fit.total_df(fit.residual_df)), genes);

  // The smaller half of the list gives its width, since signal sits mostly in the larger half.
  double observed = 0;
  double expected = 0;
  for (std::size_t rank = 0; rank < genes / 2; ++rank) {
    observed += fabs(fit.t[order[rank]]);
    expected += quantiles[rank];
  }
  const double width = std::clamp(observed / expected, least_width, most_width);

  std::vector<double> excess(genes);
  for (std::size_t rank = 0; rank < genes; ++rank) {
    const std::size_t gene = order[rank];
    const double noise = width * quantiles[rank];
    if (fabs(fit.t[gene]) <= noise) continue;
    const double share = noise / fabs(fit.t[gene]);
    fit.coordinates[gene * (1 + fit.residual_df)] *= share;
    excess[gene] = fit.t[gene] * sqrt(1 - share * share);
  }
  return excess;
}

}  // namespace permsea::nulls
