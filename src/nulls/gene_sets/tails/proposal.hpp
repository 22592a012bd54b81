// Chooses the quick sampler's mixture of tilts, for kernels/shared/tilted.h. Any mixture gives an
// unbiased estimate; a good one gives it with few samples.
#pragma once

#include <vector>

#include "core/problem.hpp"

namespace permsea::nulls {

/// A list's weights, read from the end that a score's sign points to.
class FacingList {
 public:
  FacingList(std::vector<double> weights, bool from_bottom);

  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }

  /// Bands within which weights differ by at most the fraction `spread`, or by very little.
  [[nodiscard]] std::vector<WeightBand> bands(double spread, double score) const;

 private:
  /// Neighbouring genes, with the sum and the range of their weights.
  struct Stretch {
    u64 end;
    double sum, least, most;
  };
  std::vector<double> weights_;
  std::vector<Stretch> finest_;  ///< Every band is made of whole ones.
  double typical_weight_ = 0;    ///< The median of those above zero.
};

struct Proposal {
  std::vector<WeightBand> bands;
  std::vector<Tilt> tilts;  ///< In order of their cuts; their shares sum to one.
};

/// A later `attempt` gives a finer and costlier mixture.
[[nodiscard]] Proposal propose(const FacingList& list, TailQuery query, u32 attempt);

[[nodiscard]] double log_binomial(u32 n, u32 k);

}  // namespace permsea::nulls
