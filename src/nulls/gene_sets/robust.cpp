#include "nulls/gene_sets/robust.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/nearest_quantile.hpp"
#include "nulls/common/error_rates.hpp"

namespace permsea::nulls {
namespace {

// The constants of this file were fitted together, to real studies with and without planted sets.
// After a change to any, measure docs/internals/method.md's error rates again.

constexpr double usual_spread = 0.02;

/// How large a list of t statistics is.
struct Sizes {
  double width = 0;        ///< 1 for Student's t.
  double mean_square = 0;  ///< In which a few huge values, such as of sex genes, count for little.
};

Sizes sizes_of(const std::vector<double>& scores) {
  std::vector<double> sizes(scores.size());
  std::ranges::transform(scores, sizes.begin(), [](double t) { return smaller(fabs(t), 1e100); });
  const double most = nearest_quantile(sizes, 0.999);
  Sizes list = {nearest_quantile(sizes, 0.5) / 0.69};
  for (const double t : scores) list.mean_square += smaller(fabs(t), most) * smaller(fabs(t), most);
  list.mean_square /= double(scores.size());
  return list;
}

/// The share of the list's variance that may be noise. Noise that widens a list also spreads its
/// sets, so a list with little spread cannot owe much width to noise.
double noise_share(const Sizes& list, double spread) {
  const double noise = smaller(list.width, 0.9 + 10 * spread);
  // Where half of the scores are zero, they show no width.
  return noise > 0 ? smaller(1.15 * noise * noise / list.mean_square, 1) : 1;
}

/// -log p, as if the test were two-sided.
double surprise_of(const SetResult& row, bool two_sided) {
  const double surprise = -row.log10_pval * std::numbers::ln10;
  if (two_sided) return surprise;
  return row.pval <= 0.5 ? surprise - LN_2 : -portable_log(larger(2 * (1 - row.pval), 1e-300));
}

/// How much further out a collection's sets lie than independent genes would put them, for each
/// gene of a set. It is read at the upper quartile. With few sets it stays near the usual.
double spread_of(const std::vector<SetResult>& rows, std::span<const u32> family, bool two_sided) {
  std::vector<double> each;
  each.reserve(family.size());
  for (const u32 i : family)
    each.push_back((surprise_of(rows[i], two_sided) / (2 * LN_2) - 1) /
                   larger(rows[i].size - 1, 1));
  const double seen = std::clamp(nearest_quantile(each, 0.75), 0.0, 0.25);
  constexpr double sets_in_usual = 10;
  const auto sets = double(family.size());
  return (sets * seen + sets_in_usual * usual_spread) / (sets + sets_in_usual);
}

/// Correlation multiplies a set's surprise by 1 + `excess` or so, but by how much differs from set
/// to set. Averaging over an inverse gamma factor gives this tail.
double widened_tail(double surprise, double excess) {
  const double factor = 1 + excess;
  const double shape = smaller(3 * portable_pow(factor / larger(excess, 1e-12), 0.7), 1e6);
  return portable_exp(-shape * portable_log(1 + surprise / (shape * factor)));
}

}  // namespace

void allow_for_correlation(const GeneSets& sets, Prepared& contrast) {
  ContrastResult& result = contrast.observed.result;
  const bool two_sided = contrast.problem.alternative == Alternative::two_sided;
  const Sizes list = result.scale == Scale::t ? sizes_of(result.ranked_scores) : Sizes();
  for (const std::vector<u32>& family : families_of(result.rows, sets.collections)) {
    const double spread = spread_of(result.rows, family, two_sided);
    const double noise = noise_share(list, spread);
    const double of_100 = 2.7 * noise * sqrt(noise * larger(spread / usual_spread, 0.25));
    for (const u32 i : family) {
      SetResult& row = result.rows[i];
      const double tail =
          widened_tail(surprise_of(row, two_sided), of_100 * portable_pow(row.size / 100.0, 0.9));
      row.pval_robust = larger(two_sided ? tail : tail / 2, row.pval);
    }
  }
  adjust_p_values(result.rows, contrast.collections, &SetResult::pval_robust,
                  &SetResult::padj_robust);
}

}  // namespace permsea::nulls
