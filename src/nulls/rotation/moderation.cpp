#include "nulls/rotation/moderation.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/require.hpp"
#include "core/sort_distinct.hpp"
#include "nulls/rotation/distributions.hpp"
#include "study/model/counts.hpp"
#include "study/model/curve.hpp"
#include "study/model/least_squares.hpp"

namespace permsea::nulls {
namespace {

using Column = std::vector<double>;

/// A basis of the natural cubic splines in x, with up to four knots at evenly spaced quantiles. One
/// knot gives a constant, and two a line.
std::vector<Column> spline_basis(std::span<const double> x) {
  const std::size_t count = x.size();
  Column distinct(x.begin(), x.end());
  sort_distinct(distinct);
  const std::size_t wanted = count >= 30 ? 4 : count >= 6 ? 3 : count >= 3 ? 2 : 1;
  const std::size_t size = std::min(wanted, distinct.size());
  const study::Curve curve = study::Curve::natural(x, size);
  std::vector<Column> basis = {Column(count, 1)};
  for (std::size_t column = 0; column < curve.columns(); ++column)
    std::ranges::transform(x, basis.emplace_back(count).begin(),
                           [&](double value) { return curve.at(value, column); });
  return basis;
}

struct Trend {
  Column fitted;
  double scatter = 0;  ///< The residual mean square.
  bool flat = false;
};

Trend fit_trend(const Column& y, std::span<const double> x) {
  study::Qr qr(y.size());
  std::vector<Column> kept;
  for (Column& column : spline_basis(x)) {
    if (qr.add(column)) kept.push_back(std::move(column));
  }
  const Column coefficients = qr.coefficients(y);
  Trend trend = {Column(y.size()), 0, kept.size() == 1};
  for (std::size_t i = 0; i < y.size(); ++i) {
    for (std::size_t k = 0; k < kept.size(); ++k) trend.fitted[i] += coefficients[k] * kept[k][i];
    trend.scatter += (y[i] - trend.fitted[i]) * (y[i] - trend.fitted[i]);
  }
  trend.scatter /= double(y.size() - kept.size());
  return trend;
}

}  // namespace

// The log of a variance is that of the prior's plus the log of an F variable, whose mean and
// variance are digammas and trigammas of the two degrees of freedom. These moments are matched.
VariancePrior fit_prior(std::span<const double> variances, std::span<const double> dfs,
                        std::span<const double> means) {
  const std::size_t genes = variances.size();
  PERMSEA_REQUIRE(genes >= 2 && dfs.size() == genes && means.size() == genes);
  Column logs(variances.begin(), variances.end());
  const double median = study::quantile(logs, 0.5);
  const double least = larger(1e-5 * (median > 0 ? median : 1), 1e-300);
  double total = 0;
  double chance_scatter = 0;
  for (std::size_t gene = 0; gene < genes; ++gene) {
    const double variance = larger(variances[gene], least);
    const double half = dfs[gene] / 2;
    logs[gene] = portable_log(variance) - digamma(half) + portable_log(half);
    total += variance;
    chance_scatter += trigamma(half);
  }
  Trend trend = fit_trend(logs, means);
  const double scatter = trend.scatter - chance_scatter / double(genes);

  VariancePrior prior = {std::numeric_limits<double>::infinity(), std::move(trend.fitted)};
  double shift = 0;
  if (scatter > 0) {
    prior.df = 2 * inverse_trigamma(scatter);
    shift = digamma(prior.df / 2) - portable_log(prior.df / 2);
  }
  for (double& variance : prior.variances) {
    variance = scatter <= 0 && trend.flat ? total / double(genes)
                                          : larger(portable_exp(variance + shift), 1e-300);
  }
  return prior;
}

}  // namespace permsea::nulls
