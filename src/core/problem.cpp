#include "core/problem.hpp"

#include <algorithm>
#include <numeric>

namespace permsea {

std::vector<i32> cuts_at(std::span<const i32> scores) {
  std::vector<i32> cuts = {0, 1};
  for (const i32 score : scores) cuts.push_back(cut_at(score));
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  return cuts;
}

RowsByGene::RowsByGene(const Problem& problem)
    : offsets(problem.genes + 1), rows(problem.experiment.members.size()) {
  for (const u32 gene : problem.experiment.members) ++offsets[gene + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<u32> next = offsets;
  const u32* member = problem.experiment.members.data();
  for (u32 row = 0; row < problem.rows(); ++row) {
    for (u32 i = 0; i < problem.sizes[row]; ++i) rows[next[*member++]++] = row;
  }
}

}  // namespace permsea
