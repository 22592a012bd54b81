// Benjamini and Hochberg's adjustment over every test of a run.
#pragma once

#include <utility>
#include <vector>

namespace permsea {

class ScreenAdjustment {
 public:
  explicit ScreenAdjustment(std::vector<double> pvals);

  /// `p` must be one of them.
  [[nodiscard]] double operator()(double p) const;

 private:
  std::vector<std::pair<double, double>> steps_;  ///< The last p of each adjusted value, ascending.
};

}  // namespace permsea
