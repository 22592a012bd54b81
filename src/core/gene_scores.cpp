#include "core/gene_scores.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/names.hpp"
#include "core/portable_math.hpp"
#include "core/require.hpp"

namespace permsea {

Scale scale_of(std::string_view ranked_by) {
  const bool is_made =
      ranked_by.starts_with("sign(") && (ranked_by.find(") x z(") != std::string_view::npos ||
                                         ranked_by.find(") x sqrt(") != std::string_view::npos);
  return is_made || heading_is(ranked_by, {"stat", "t", "z", "scores", "statistic", "zscore",
                                           "zvalue", "zstat", "tvalue", "tstat", "tstatistic",
                                           "teststat", "waldstat", "moderatedt"})
             ? Scale::t
             : Scale::unknown;
}

std::string_view flaw_of_p_values(std::span<const double> pvals) {
  std::vector<double> sorted;
  std::ranges::copy_if(pvals, std::back_inserter(sorted), [](double p) { return !std::isnan(p); });
  std::ranges::sort(sorted);
  if (sorted.empty()) return "the p-values are missing";
  if (sorted.front() < 0 || sorted.back() > 1) return "the p-values are not from 0 to 1";

  // A few genes at the floor only share the top of the list.
  const auto at_floor = std::size_t(std::ranges::count(sorted, sorted.front()));
  if ((at_floor > 1 || sorted.front() == 0) && 1000 * at_floor > sorted.size())
    return sorted.front() == 0 ? "the p-values underflow" : "the smallest p-values tie";
  // Among a few dozen genes, even rounding to several digits leaves a pair.
  constexpr std::size_t fewest_tied = 3;
  std::size_t tied = 0;
  for (auto first = sorted.begin(); first != sorted.end();) {
    const auto end = std::upper_bound(first, sorted.end(), *first);
    const auto length = std::size_t(end - first);
    if (length >= fewest_tied && is_long_tie(length, sorted.size())) tied += length;
    first = end;
  }
  return 4 * tied > sorted.size() ? "the p-values tie" : "";
}

std::vector<double> signed_sizes(std::span<const double> pvals, std::span<const double> changes,
                                 double (*size_of)(double)) {
  PERMSEA_REQUIRE(pvals.size() == changes.size());
  double least = 1;
  for (const double p : pvals) {
    if (p > 0) least = std::min(least, p);
  }
  const double strongest = size_of(least);
  std::vector<double> scores(pvals.size());
  for (std::size_t i = 0; i < pvals.size(); ++i) {
    const double change = changes[i];
    // A p of 0 lands within 1 beyond the smallest other p, further for a larger change.
    const double size =
        pvals[i] == 0 ? strongest + 1 - 1 / (1 + std::abs(change)) : size_of(pvals[i]);
    scores[i] = change > 0 ? size : change < 0 ? -size : change * size;
  }
  return scores;
}

std::vector<double> signed_z(std::span<const double> pvals, std::span<const double> changes) {
  return signed_sizes(pvals, changes, normal_deviate);
}

}  // namespace permsea
