#include "nulls/common/summary.hpp"

#include <algorithm>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>
#include <limits>
#include <numbers>
#include <tuple>

#include "core/portable_math.hpp"
#include "nulls/common/error_rates.hpp"
#include "nulls/common/groups.hpp"
#include "nulls/common/themes.hpp"

namespace permsea::nulls {
namespace {

constexpr double least_p = std::numeric_limits<double>::min();

void set_counted_p(SetResult& row) {
  set_p(row, PvalMethod::counted, counted_p(row.n_extreme, row.n_same_sign),
        sqrt(variance_of_log(row.n_extreme, row.n_same_sign)));
}

void count_against(const NullRow& null, i32 score, Alternative alternative, bool exhaustive,
                   SetResult& row) {
  const bool up = looks_up(score, alternative);
  const NullSide& side = null.side(up);
  row.n_extreme = null.extreme(score, up);
  row.n_same_sign = side.count;
  row.null_mean = up ? side.mean : -side.mean + 0.0;
  row.null_sd = side.sd;
  row.nes = score == 0 ? 0 : side.mean > 0 ? row.es * row.credit / side.mean : NAN;
  const double deviations = (fabs(row.es) * row.credit - side.mean) / side.sd;
  row.pval_normal =
      side.sd > 0 ? larger(0.5 * portable_erfc(deviations / std::numbers::sqrt2), least_p) : NAN;
  if (exhaustive) {
    // The true labeling is among those counted.
    const auto at_least_one = [](u64 count) { return double(std::max<u64>(count, 1)); };
    set_p(row, PvalMethod::exact, at_least_one(row.n_extreme) / at_least_one(row.n_same_sign), 0);
  } else {
    set_counted_p(row);
  }
}

ContrastResult finish_summary(Prepared& contrast, Tally tally) {
  const Problem& problem = contrast.problem;
  ContrastResult& result = contrast.observed.result;
  std::sort(result.rows.begin(), result.rows.end(), [](const SetResult& a, const SetResult& b) {
    return std::tie(a.pval, a.log10_pval, a.set) < std::tie(b.pval, b.log10_pval, b.set);
  });
  adjust_p_values(result.rows, contrast.collections);
  group_sets(result.rows);
  find_themes(result.rows);

  result.histogram = std::move(tally.histogram);
  result.null_scores.resize(result.kept * problem.rows());
  for (u64 permutation = 0; permutation < result.kept; ++permutation) {
    for (u32 row = 0; row < problem.rows(); ++row) {
      result.null_scores[row * result.kept + permutation] =
          tally.kept[permutation * problem.rows() + row] / double{SCORE_ONE};
    }
  }
  return std::move(result);
}

}  // namespace

double variance_of_log(u64 part, u64 whole) {
  using Plain = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const auto trigamma = [](u64 count) { return boost::math::trigamma(double(count) + 1, Plain()); };
  return larger(trigamma(part) - trigamma(whole), 0);
}

double counted_p(u64 part, u64 whole) { return (double(part) + 1) / (double(whole) + 1); }

void set_p(SetResult& row, PvalMethod method, double p, double error) {
  row.pval_method = method;
  row.pval = p;
  row.log10_pval = portable_log(p) / std::numbers::ln10;
  row.pval_log2err = error / LN_2;
}

void set_log_p(SetResult& row, PvalMethod method, double log_p, double error) {
  log_p = smaller(log_p, 0);
  const double root = portable_exp(log_p / 2);
  set_p(row, method, larger(root * root, least_p), error);
  row.log10_pval = log_p / std::numbers::ln10;
}

void count_p_values(const Problem& problem, std::span<const NullRow> nulls, Observed& observed) {
  ContrastResult& result = observed.result;
  for (std::size_t i = 0; i < result.rows.size(); ++i) {
    SetResult& row = result.rows[i];
    count_against(nulls[row.null_row], observed.scores[i], problem.alternative, result.exhaustive,
                  row);
  }
}

void add_further_counts(Prepared& contrast) {
  ContrastResult& result = contrast.observed.result;
  for (std::size_t i = 0; i < contrast.further.size(); ++i) {
    const Extremes& further = contrast.further[i];
    result.rows[i].n_extreme += further.extreme;
    result.rows[i].n_same_sign += further.same_sign;
    set_counted_p(result.rows[i]);
    result.further = std::max(result.further, further.draws);
  }
}

ContrastResult finish_pooled(Prepared& contrast, Tally tally, std::span<const NullRow> nulls) {
  const u64 permutations = tally.permutations;
  ContrastResult result = finish_summary(contrast, std::move(tally));
  std::size_t wanted = result.rows.size();
  while (contrast.significant_only && wanted > 0 && result.rows[wanted - 1].group < 0) --wanted;
  pooled_error_rates(contrast.problem, result.histogram, permutations, nulls, result.rows, wanted);
  return result;
}

ContrastResult summarise_jointly(Prepared contrast, Tally tally) {
  count_p_values(contrast.problem, null_rows(contrast.problem, tally), contrast.observed);
  add_further_counts(contrast);
  joint_error_rates(contrast.problem, tally, contrast.observed);
  return finish_summary(contrast, std::move(tally));
}

}  // namespace permsea::nulls
