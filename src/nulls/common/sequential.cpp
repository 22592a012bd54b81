#include "nulls/common/sequential.hpp"

#include <algorithm>

#include "core/verdict.hpp"
#include "nulls/common/error_rates.hpp"
#include "nulls/common/summary.hpp"
#include "study/vectors.hpp"

namespace permsea::nulls {
namespace {

constexpr u64 first_draw = u64{1} << 62;
constexpr u64 first_length = 5000;
constexpr u32 stages_of_one_length = 4;

/// A set whose p is at the limit of significance is counted until about this many draws reach it.
constexpr double settling_count = 25;
/// With this many draws for each set, a lone set that none reaches is well within that limit.
constexpr u64 most_draws_a_set = 100;
constexpr u64 most_draws_of_few_sets = 150'000;

/// About two standard errors below the counted p.
double lowest_likely_p(const Extremes& counts) {
  const double root = larger(sqrt(double(counts.extreme)) - 1, 0);
  return root * root / (double(counts.same_sign) + 1);
}

/// The p up to which Benjamini and Hochberg's rule passes `pvals`, or would pass a first one.
double limit_of(std::vector<double> pvals) {
  const double step = significant_padj / double(pvals.size());
  std::erase_if(pvals, [](double p) { return p > 2 * significant_padj; });
  std::ranges::sort(pvals);
  std::size_t passed = std::max<std::size_t>(pvals.size(), 1);
  while (passed > 1 && pvals[passed - 1] > step * double(passed)) --passed;
  return step * double(passed);
}

/// Takes out of `open` the sets of one family that need no more than `draws`. A set leaves only
/// because its count is large, or together with its whole family, which keeps its p valid.
void close_settled(std::span<const u32> family, std::span<const Extremes> counts, u64 draws,
                   Alternative alternative, std::vector<bool>& open) {
  std::vector<double> counted;
  std::vector<double> lowest;
  for (const u32 row : family) {
    counted.push_back(counted_p(counts[row].extreme, counts[row].same_sign));
    lowest.push_back(lowest_likely_p(counts[row]));
  }
  const double of_one_sign = double(draws) / (alternative == Alternative::two_sided ? 2 : 1);
  const bool is_over = of_one_sign * limit_of(std::move(counted)) >= settling_count ||
                       draws >= std::max(most_draws_a_set * family.size(), most_draws_of_few_sets);
  const double hopeful_limit = limit_of(lowest);
  for (std::size_t i = 0; i < family.size(); ++i) {
    if (is_over || lowest[i] > hopeful_limit) open[family[i]] = false;
  }
}

}  // namespace

Range draws_of_stage(u32 stage) {
  Range draws = {first_draw, first_draw};
  for (u32 each = 0; each <= stage; ++each)
    draws = {draws.end, draws.end + (first_length << each / stages_of_one_length)};
  return draws;
}

Settling::Settling(const Prepared& contrast, std::vector<Extremes> first)
    : alternative_(contrast.problem.alternative),
      families_(families_of(contrast.observed.result.rows, contrast.collections)),
      counts_(std::move(first)),
      further_(counts_.size()),
      open_(study::indices(counts_.size())),
      draws_(counts_.front().draws) {
  close();
}

void Settling::add(std::span<const Extremes> counts) {
  for (std::size_t i = 0; i < open_.size(); ++i) {
    counts_[open_[i]] += counts[i];
    further_[open_[i]] += counts[i];
  }
  draws_ += draws_of_stage(stage_++).size();
  close();
}

void Settling::close() {
  std::vector<bool> stays(counts_.size(), true);
  for (const std::vector<u32>& family : families_)
    close_settled(family, counts_, draws_, alternative_, stays);
  std::erase_if(open_, [&](u32 row) { return !stays[row]; });
}

Plan plan_stages(const Prepared& contrast, const Tally& tally, std::span<const StageCount> known) {
  const std::vector<u32> all = study::indices(contrast.problem.rows());
  for (Settling settling(contrast, extremes_of(contrast, contrast.problem, all, tally));;) {
    const u32 stage = settling.stage();
    std::vector<Extremes> counts;
    std::vector<u32> lacking;
    for (const u32 row : settling.open()) {
      const auto found =
          std::ranges::lower_bound(known, std::pair(stage, row), {}, &StageCount::place);
      const bool is_known = found != known.end() && found->place() == std::pair(stage, row) &&
                            found->counts.draws >= draws_of_stage(stage).size();
      is_known ? counts.push_back(found->counts) : lacking.push_back(row);
    }
    if (counts.empty() || !lacking.empty()) return {settling.further(), stage, lacking};
    settling.add(counts);
  }
}

Extremes extremes_of(const Prepared& contrast, u32 row, const NullRow& null, u64 draws) {
  const i32 score = contrast.observed.scores[row];
  const bool up = looks_up(score, contrast.problem.alternative);
  return {draws, null.extreme(score, up), null.side(up).count};
}

std::vector<Extremes> extremes_of(const Prepared& contrast, const Problem& narrowed,
                                  std::span<const u32> rows, const Tally& tally) {
  std::vector<Extremes> counts(rows.size());
  for (u32 i = 0; i < rows.size() && tally.permutations > 0; ++i)
    counts[i] = extremes_of(contrast, rows[i], NullRow(narrowed, tally, i), tally.permutations);
  return counts;
}

}  // namespace permsea::nulls
