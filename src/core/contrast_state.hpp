// How far one contrast has come. It does not depend on the ranks or devices that did the work.
#pragma once

#include <vector>

#include "core/problem.hpp"
#include "core/tally.hpp"

namespace permsea {

struct ContrastState {
  u64 permutations = 0;  ///< Done and to do.
  bool exhaustive = false;
  u64 pilot = 0;               ///< 0 if the null needs none.
  std::vector<double> scales;  ///< Empty until the pilot is over; till then `tally` is the pilot's.
  std::vector<i32> cuts;       ///< Problem::cuts, which give `tally` its meaning.
  std::vector<Range> to_do;
  Tally tally;
  std::vector<TailEstimate> estimates;  ///< In order of their queries.

  [[nodiscard]] bool in_pilot() const { return pilot > 0 && scales.empty(); }
};

}  // namespace permsea
