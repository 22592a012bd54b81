#include "core/problem.hpp"

#include <algorithm>
#include <numeric>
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
  for (const i32 cut : cuts) ++guide[guide_entry(cut)];
  std::exclusive_scan(guide.begin(), guide.end(), guide.begin(), 0U);
}

}  // namespace permsea
