// How far one contrast has come. It does not depend on the ranks or devices that did the work.
#pragma once

#include <utility>
#include <vector>

#include "core/problem.hpp"
#include "core/tally.hpp"

namespace permsea {

/// How some draws compare with one set's observed score.
struct Extremes {
  u64 draws = 0;
  u64 extreme = 0;
  u64 same_sign = 0;

  Extremes& operator+=(const Extremes& more) {
    draws += more.draws;
    extreme += more.extreme;
    same_sign += more.same_sign;
    return *this;
  }
};

/// What one of the stages that follow the permutations has counted for a null row.
struct StageCount {
  u32 stage = 0;
  u32 row = 0;
  Extremes counts;

  [[nodiscard]] std::pair<u32, u32> place() const { return {stage, row}; }
};

struct ContrastState {
  u64 permutations = 0;  ///< Done and to do.
  bool exhaustive = false;
  u64 pilot = 0;               ///< 0 if the null needs none.
  std::vector<double> scales;  ///< Empty until the pilot is over; till then `tally` is the pilot's.
  std::vector<i32> cuts;       ///< Problem::cuts, which give `tally` its meaning.
  std::vector<Range> to_do;
  Tally tally;
  std::vector<TailEstimate> estimates;   ///< In order of their queries.
  std::vector<StageCount> stage_counts;  ///< In order of their places.
  /// What is left of the one stage whose counts lack some of its draws.
  std::vector<Range> stage_to_do;

  [[nodiscard]] bool in_pilot() const { return pilot > 0 && scales.empty(); }
};

}  // namespace permsea
