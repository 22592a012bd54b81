#include "study/list_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/gene_scores.hpp"
#include "core/notices.hpp"
#include "core/text.hpp"

namespace permsea::study {
namespace {

/// Scores that are whole numbers may be nothing but row numbers. In a real ranking, half of the
/// genes stand above their neighbour in the alphabet; sorting by other rules of case or of digits
/// than ours still leaves three quarters in order.
bool is_alphabetical(std::span<const double> scores) {
  double rises = 0;
  double falls = 0;
  double last = NAN;
  for (const double score : scores) {
    if (std::isnan(score)) continue;
    if (score != std::floor(score)) return false;
    rises += score > last ? 1 : 0;
    falls += score < last ? 1 : 0;
    last = score;
  }
  const double steps = rises + falls;
  return steps >= 20 && std::max(rises, falls) >= 0.75 * steps;
}

/// How far the scores reach on each side of zero, and how near they come to it.
struct Reach {
  explicit Reach(std::span<const double> scores) {
    for (const double score : scores) {
      if (std::isnan(score)) continue;
      double& least = score < 0 ? least_below : least_above;
      least = std::min(least, std::abs(score));
      highest = std::max(highest, score);
      sizes += std::abs(score);
      ++count;
      are_whole = are_whole && score == std::floor(score);
    }
  }

  double least_above = INFINITY;
  double least_below = INFINITY;
  double highest = 0;
  double sizes = 0;
  std::size_t count = 0;
  bool are_whole = true;
};

bool says_any(const std::string& heading, std::initializer_list<const char*> words) {
  const std::string lower = lower_case(heading);
  return std::ranges::any_of(words,
                             [&](const char* word) { return lower.find(word) != lower.npos; });
}

/// A whole list of n genes comes within about 1/n of its typical size of zero. One that is still as
/// long as a transcriptome has lost little, unless the gap is wide.
bool is_cut(const Reach& reach, const std::string& ranked_by) {
  const bool is_one_signed = std::isinf(reach.least_above) || std::isinf(reach.least_below);
  const bool measures_change =
      scale_of(ranked_by) == Scale::t || says_any(ranked_by, {"fc", "fold", "sign("});
  if (reach.are_whole || (is_one_signed && !measures_change)) return false;
  const double count = double(reach.count);
  const double gap = std::min(reach.least_above, reach.least_below) / (reach.sizes / count);
  return gap > (count < 10'000 ? std::max(20 / count, 0.05) : 0.3);
}

/// Other scores from 0 to 1, such as an AUC, have no direction either, so they need one side named.
bool are_p_values(const Reach& reach, const std::string& ranked_by, Alternative alternative) {
  if (!std::isinf(reach.least_below) || reach.highest > 1) return false;
  return says_any(ranked_by, {"pval", "p.val", "p_val", "p-val", "padj", "fdr", "qval"}) ||
         (alternative == Alternative::two_sided && reach.count >= 50);
}

}  // namespace

std::optional<Doubt> doubt_of_list(const Contrast& list, Alternative alternative) {
  if (is_alphabetical(list.scores)) {
    return Doubt{"alphabetical-list",
                 "the genes seem to be in alphabetical order, and not ranked by any result, so "
                 "enrichment would only find families of names",
                 "Give each gene its score, or test chosen genes with permsea overlap."};
  }
  const Reach reach(list.scores);
  if (is_cut(reach, list.ranked_by)) {
    const auto edge = [](double least) { return std::isinf(least) ? 0 : least; };
    return Doubt{
        "cut-list",
        fmt::format("none of its {} scores between {:.3g} and {:.3g}, so the list seems to be cut "
                    "to the significant ones",
                    counted(reach.count, "gene"), 0 - edge(reach.least_below),
                    edge(reach.least_above)),
        "The test needs every gene that was measured; permsea overlap tests only the chosen ones."};
  }
  if (!are_p_values(reach, list.ranked_by, alternative)) return std::nullopt;
  return Doubt{
      "p-value-list",
      "all scores are positive and at most 1, as p-values are, so the least changed genes "
      "would lead the list and weigh the most",
      "Give the table with its fold changes, or rank by -log10 p with `alternative=greater`."};
}

}  // namespace permsea::study
