#include "core/problem.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace permsea {

std::vector<i32> cuts_at(std::span<const i32> scores) {
  std::vector<i32> cuts = {0, 1};
  for (const i32 score : scores) cuts.push_back(cut_at(score));
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  return cuts;
}

JointCuts::JointCuts(std::vector<double> row_scales, std::vector<i32> ascending)
    : scales(std::move(row_scales)), cuts(std::move(ascending)), guide(GUIDE_ENTRIES) {
  for (const i32 cut : cuts) window = std::max(window, ++guide[guide_entry(cut)]);
  u32 before = 0;
  for (u32& entry : guide)
    before += std::exchange(entry, std::min<u32>(before, cuts.size() - window));
}

RowsByGene::RowsByGene(const Problem& problem)
    : offsets(std::size_t{ceil_div(problem.rows(), SWEPT_TOGETHER)} * problem.genes + 1),
      rows(problem.experiment.members.size()) {
  const auto each_member = [&](auto visit) {
    const u32* member = problem.experiment.members.data();
    for (u32 row = 0; row < problem.rows(); ++row) {
      const std::size_t first = std::size_t{row / SWEPT_TOGETHER} * problem.genes;
      for (u32 i = 0; i < problem.sizes[row]; ++i) visit(first + *member++, row % SWEPT_TOGETHER);
    }
  };
  each_member([&](std::size_t list, u16) { ++offsets[list + 1]; });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<u32> next = offsets;
  each_member([&](std::size_t list, u16 row) { rows[next[list]++] = row; });
}

}  // namespace permsea
