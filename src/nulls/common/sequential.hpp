// Goes on counting, stage by stage, for the sets whose verdict is still in doubt. It serves the
// nulls that give each set a row of its own. docs/small-p-values.md states the rule.
#pragma once

#include <span>
#include <vector>

#include "nulls/null.hpp"

namespace permsea::nulls {

/// The numbers of a stage's draws. No run's own permutations reach them, so a stage is the same
/// whatever their number is.
[[nodiscard]] Range draws_of_stage(u32 stage);

struct Plan {
  std::vector<Extremes> further;  ///< By row: the sum over the stages that it has taken part in.
  u32 stage = 0;                  ///< The first that is wanted and not wholly counted,
  std::vector<u32> rows;          ///< and the rows that it lacks. Empty if no more is wanted.
};

/// Follows the rule as far as `known` reaches, which is in order of stage and row. It may hold
/// counts that are not wanted. The rows of `contrast` must still be in the order of its null rows.
[[nodiscard]] Plan plan_stages(const Prepared& contrast, const Tally& tally,
                               std::span<const StageCount> known);

/// What `tally` says of each of `rows`, if it was counted for the problem of just those rows.
[[nodiscard]] std::vector<Extremes> extremes_of(const Prepared& contrast, const Problem& narrowed,
                                                std::span<const u32> rows, const Tally& tally);

}  // namespace permsea::nulls
