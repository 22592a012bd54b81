#include "nulls/gene_sets/refine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>

#include "core/sort_distinct.hpp"
#include "nulls/common/summary.hpp"
#include "nulls/gene_sets/stages.hpp"

namespace permsea::nulls {
namespace {

/// Whether so many permutations reached the score that the estimate must be too small: even two
/// errors higher, it would give that count less than once in e^12 runs (Chernoff's bound).
bool is_refuted(const TailEstimate& estimate, u64 permutations, u64 extreme) {
  if (extreme == 0) return false;
  const auto count = double(extreme);
  const double log_expected =
      portable_log(double(permutations)) + estimate.log_p + 2 * estimate.error;
  const double log_excess = portable_log(count) - log_expected;
  return log_excess > 0 && count * (log_excess - 1) + portable_exp(log_expected) > 12;
}

void refine(const TailEstimate& estimate, u64 permutations, SetResult& row) {
  if (estimate.kind == TailEstimate::Kind::exact) {
    set_log_p(row, PvalMethod::exact, estimate.log_p, estimate.error);
  } else if (estimate.kind == TailEstimate::Kind::sampled &&
             !is_refuted(estimate, permutations, row.n_extreme)) {
    // The chance of the sign is still counted, and its error is part of the whole.
    const double error =
        sqrt(estimate.error * estimate.error + variance_of_log(row.n_same_sign, permutations));
    if (row.n_extreme > 0 && error >= row.pval_log2err * LN_2) return;
    set_log_p(row, PvalMethod::sampled,
              estimate.log_p - portable_log(counted_p(row.n_same_sign, permutations)), error);
  }
}

}  // namespace

std::vector<TailQuery> tails_to_refine(const Prepared& contrast, const Tally& tally,
                                       double precision) {
  const Problem& problem = contrast.problem;
  const Observed& observed = contrast.observed;
  const bool unweighted = list_of(problem).unweighted;
  const std::vector<NullRow> nulls = null_rows(problem, tally);
  std::vector<TailQuery> queries;
  for (std::size_t i = 0; i < observed.scores.size(); ++i) {
    const i32 score = observed.scores[i];
    const SetResult& row = observed.result.rows[i];
    if (score == 0) continue;
    const u64 extreme = nulls[row.null_row].extreme(score, score > 0);
    const u64 same_sign = nulls[row.null_row].side(score > 0).count;
    if (unweighted || extreme == 0 ||
        sqrt(variance_of_log(extreme, same_sign)) >
            target_error(precision, portable_log(counted_p(extreme, same_sign)))) {
      queries.push_back({row.size, score});
    }
  }
  sort_distinct(queries);
  return queries;
}

void apply_estimates(const Study& study, const Tally& tally,
                     std::span<const TailEstimate> estimates, Prepared& contrast,
                     Notices& notices) {
  auto& [result, scores] = contrast.observed;
  std::vector<std::string> unrefined;
  for (std::size_t i = 0; i < result.rows.size(); ++i) {
    SetResult& row = result.rows[i];
    const TailQuery query = {row.size, scores[i]};
    const auto found = std::partition_point(estimates.begin(), estimates.end(),
                                            [&](const TailEstimate& e) { return e.query < query; });
    if (found == estimates.end() || found->query != query) continue;
    refine(*found, tally.permutations, row);
    if (row.pval_method == PvalMethod::counted && row.n_extreme == 0)
      unrefined.push_back(study.sets.names[row.set]);
  }
  if (unrefined.empty()) return;
  notices.warn(
      "p-upper-bound", study.contrasts[result.contrast].name,
      fmt::format("the p-value is only an upper bound for {}: {}. No permutation scored as "
                  "far out, and refining gave up, so the true p may be far smaller. More "
                  "`permutations` lower the bound.",
                  counted(unrefined.size(), "set"), fmt::join(unrefined, ", ")));
}

}  // namespace permsea::nulls
