#include "study/list_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/notices.hpp"

namespace permsea::study {

// Scores that are whole numbers may be nothing but row numbers. In a real ranking, half of the
// genes stand above their neighbour in the alphabet; sorting by other rules of case or of digits
// than ours still leaves three quarters in order.
std::string doubt_of_order(std::span<const double> scores) {
  double rises = 0;
  double falls = 0;
  double last = NAN;
  for (const double score : scores) {
    if (std::isnan(score)) continue;
    if (score != std::floor(score)) return {};
    rises += score > last ? 1 : 0;
    falls += score < last ? 1 : 0;
    last = score;
  }
  const double steps = rises + falls;
  if (steps < 20 || std::max(rises, falls) < 0.75 * steps) return {};
  return "the genes seem to be in alphabetical order, and not ranked by any result, so enrichment "
         "would only find families of names. Give each gene its score, or test chosen genes "
         "with permsea overlap";
}

// A whole list of n genes comes within about 1/n of its typical size of zero. One that is still as
// long as a transcriptome has lost little, unless the gap is wide.
std::string doubt_of_completeness(std::span<const double> scores) {
  double least_above = INFINITY;
  double least_below = INFINITY;
  double sizes = 0;
  std::size_t count = 0;
  for (const double score : scores) {
    if (std::isnan(score)) continue;
    double& least = score < 0 ? least_below : least_above;
    least = std::min(least, std::abs(score));
    sizes += std::abs(score);
    ++count;
  }
  if (std::isinf(least_above) || std::isinf(least_below)) return {};
  const double gap = std::min(least_above, least_below) / (sizes / double(count));
  if (!(gap > (count < 10'000 ? std::max(20 / double(count), 0.05) : 0.3))) return {};
  return fmt::format(
      "none of its {} scores between {:.3g} and {:.3g}, so the list seems to be cut to the "
      "significant ones. The test needs every gene that was measured; permsea overlap tests only "
      "the chosen ones",
      counted(count, "gene"), -least_below, least_above);
}

}  // namespace permsea::study
