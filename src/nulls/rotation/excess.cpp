#include "nulls/rotation/excess.hpp"

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"
#include "nulls/rotation/distributions.hpp"

namespace permsea::nulls {
namespace {

/// How much wider than Student's t the correlation between genes can make a list by chance.
constexpr double chance_widening = 1.2;

}  // namespace

std::vector<double> split_off_excess(ModelFit& fit) {
  const std::size_t genes = fit.t.size();
  std::vector<u32> order(genes);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](u32 gene) { return fabs(fit.t[gene]); });

  const StudentT student(fit.total_df(fit.residual_df));
  std::vector<double> excess(genes);
  double quantile = 0;
  for (std::size_t rank = 0; rank < genes; ++rank) {
    quantile = student.quantile((double(genes - rank) - 0.5) / double(genes), quantile);
    const u32 gene = order[rank];
    const double t = fit.t[gene];
    const double noise = chance_widening * quantile;
    if (fabs(t) <= noise) continue;
    fit.coordinates[std::size_t{gene} * (1 + fit.residual_df)] *= noise / fabs(t);
    excess[gene] = t * sqrt(1 - (noise / t) * (noise / t));
  }
  return excess;
}

}  // namespace permsea::nulls
