#include "analysis/whole_contrasts.hpp"

#include <algorithm>

#include "core/sort_distinct.hpp"
#include "nulls/common/error_rates.hpp"
#include "nulls/common/sequential.hpp"

namespace permsea::analysis {
namespace {

Problem with_all_cuts(std::span<const nulls::Prepared> contrasts) {
  Problem all = contrasts.front().problem;
  all.cuts.clear();
  for (u32 row = 0; row < all.rows(); ++row) {
    std::vector<i32> cuts;
    for (const nulls::Prepared& contrast : contrasts)
      std::ranges::copy(contrast.problem.cuts_of(row), std::back_inserter(cuts));
    sort_distinct(cuts);
    all.cuts.insert(all.cuts.end(), cuts.begin(), cuts.end());
    all.cut_offsets[row + 1] = all.cuts.size();
  }
  return all;
}

void settle(std::span<nulls::Prepared> contrasts, const SharedCounts& first,
            const nulls::Null& null, const CountRange& count) {
  std::vector<nulls::Settling> states;
  const std::vector<nulls::NullRow> all = nulls::null_rows(first.problem, first.tally);
  for (const nulls::Prepared& contrast : contrasts) {
    std::vector<Extremes> counts;
    for (u32 row = 0; row < all.size(); ++row)
      counts.push_back(nulls::extremes_of(contrast, row, all[row], first.tally.permutations));
    states.emplace_back(contrast, std::move(counts));
  }
  for (u32 stage = 0;; ++stage) {
    std::vector<u32> rows;
    for (const nulls::Settling& state : states)
      rows.insert(rows.end(), state.open().begin(), state.open().end());
    if (rows.empty()) break;
    sort_distinct(rows);
    const Problem narrowed = null.narrowed(first.problem, rows);
    const Tally tally = count(narrowed, nulls::draws_of_stage(stage));
    const std::vector<nulls::NullRow> counted = nulls::null_rows(narrowed, tally);
    for (std::size_t i = 0; i < states.size(); ++i) {
      std::vector<Extremes> counts;
      for (const u32 row : states[i].open())
        counts.push_back(nulls::extremes_of(
            contrasts[i], row, counted[std::ranges::lower_bound(rows, row) - rows.begin()],
            tally.permutations));
      if (!counts.empty()) states[i].add(counts);
    }
  }
  for (std::size_t i = 0; i < states.size(); ++i) contrasts[i].further = states[i].further();
}

}  // namespace

SharedCounts count_together(std::span<nulls::Prepared> contrasts, const nulls::Null& null,
                            const CountRange& count) {
  const nulls::Prepared& first = contrasts.front();
  SharedCounts shared = {contrasts.size() == 1 ? first.problem : with_all_cuts(contrasts), {}};
  Problem& problem = shared.problem;
  if (first.pilot > 0) {
    problem.repeated = first.pilot;
    problem.joint = nulls::joint_cuts(
        nulls::pilot_scales(problem, count(problem, {0, first.pilot})), first.observed);
  }
  shared.tally = count(problem, {0, first.observed.result.permutations});
  if (first.is_sequential) settle(contrasts, shared, null, count);
  return shared;
}

}  // namespace permsea::analysis
