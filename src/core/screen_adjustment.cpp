#include "core/screen_adjustment.hpp"

#include <algorithm>

namespace permsea {

ScreenAdjustment::ScreenAdjustment(std::vector<double> pvals) : steps_{{1, 1}} {
  std::ranges::sort(pvals);
  for (std::size_t rank = pvals.size(); rank > 0; --rank) {
    const double adjusted = pvals[rank - 1] * double(pvals.size()) / double(rank);
    if (adjusted < steps_.back().second) steps_.emplace_back(pvals[rank - 1], adjusted);
  }
  std::ranges::reverse(steps_);
}

double ScreenAdjustment::operator()(double p) const {
  return std::max(
      p, std::ranges::lower_bound(steps_, p, {}, &std::pair<double, double>::first)->second);
}

}  // namespace permsea
