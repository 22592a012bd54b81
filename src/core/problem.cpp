#include "core/problem.hpp"

#include <algorithm>
#include <utility>

#include "core/sort_distinct.hpp"

namespace permsea {

std::vector<i32> cuts_at(std::span<const i32> scores) {
  std::vector<i32> cuts = {0, 1};
  for (const i32 score : scores) cuts.push_back(cut_at(score));
  sort_distinct(cuts);
  return cuts;
}

JointCuts::JointCuts(std::vector<double> row_scales, std::vector<i32> ascending)
    : scales(std::move(row_scales)), cuts(std::move(ascending)), guide(GUIDE_ENTRIES) {
  for (const i32 cut : cuts) window = std::max(window, ++guide[guide_entry(cut)]);
  u32 before = 0;
  for (u32& entry : guide)
    before += std::exchange(entry, std::min<u32>(before, cuts.size() - window));
}

}  // namespace permsea
