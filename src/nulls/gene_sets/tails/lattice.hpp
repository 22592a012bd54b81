// Exact p-values of the unweighted score, by counting lattice paths.
#pragma once

#include <vector>

#include "core/problem.hpp"

namespace permsea::nulls {

/// The running sums of all sets of `size` among `genes`.
class Lattice {
 public:
  Lattice(u32 genes, u32 size);

  /// The chance of a score at least as far from zero as `score`, which is not zero, given its sign.
  [[nodiscard]] TailEstimate tail(i32 score, Alternative alternative);

 private:
  using Level = std::int64_t;  ///< The running sum times size * (genes - size).

  [[nodiscard]] Level least_level(i32 distance) const;
  [[nodiscard]] double log_escape(Level above, Level below) const;
  [[nodiscard]] bool ties_are_countable() const;
  [[nodiscard]] double log_ties_from(Level level);

  Level genes_;
  Level size_;
  Level spacing_;  ///< Every level is a multiple of this.
  Level top_;
  std::vector<double> ties_from_;
};

}  // namespace permsea::nulls
