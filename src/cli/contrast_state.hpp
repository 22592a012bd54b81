// How far one contrast has come. A checkpoint is these, packed, so it does not depend on the ranks
// or devices that wrote it. A change to the fields needs a new checkpoint format version.
#pragma once

#include <vector>

#include "core/problem.hpp"
#include "core/tally.hpp"

namespace permsea::cli {

struct ContrastState {
  u64 permutations = 0;  ///< Done and to do.
  bool exhaustive = false;
  u64 pilot = 0;               ///< 0 if the null needs none.
  std::vector<double> scales;  ///< Empty until the pilot is over; till then `tally` is the pilot's.
  std::vector<i32> cuts;       ///< Problem::cuts, which give `tally` its meaning.
  std::vector<Range> to_do;
  Tally tally;
  std::vector<TailEstimate> estimates;

  [[nodiscard]] bool in_pilot() const { return pilot > 0 && scales.empty(); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(permutations, exhaustive, pilot, scales, cuts, to_do, tally, estimates);
  }
};

}  // namespace permsea::cli
