// Goes on counting, stage by stage, for the sets whose verdict is still in doubt. It serves the
// nulls that give each set a row of its own. docs/internals/small-p-values.md states the rule.
#pragma once

#include <span>
#include <vector>

#include "nulls/common/null_side.hpp"
#include "nulls/null.hpp"

namespace permsea::nulls {

/// The numbers of a stage's draws. No run's own permutations reach them, so a stage is the same
/// whatever their number is.
[[nodiscard]] Range draws_of_stage(u32 stage);

/// Follows the rule for one contrast, whose rows must still be in the order of its null rows.
class Settling {
 public:
  /// `first` has the counts of its permutations, for every row.
  Settling(const Prepared& contrast, std::vector<Extremes> first);

  /// The rows that want the next stage, ascending. Empty if none does.
  [[nodiscard]] const std::vector<u32>& open() const { return open_; }
  [[nodiscard]] u32 stage() const { return stage_; }
  /// By row: the sum over the stages that it has taken part in.
  [[nodiscard]] const std::vector<Extremes>& further() const { return further_; }

  /// Takes that stage's counts for open().
  void add(std::span<const Extremes> counts);

 private:
  void close();

  Alternative alternative_;
  std::vector<std::vector<u32>> families_;
  std::vector<Extremes> counts_;
  std::vector<Extremes> further_;
  std::vector<u32> open_;
  u64 draws_;
  u32 stage_ = 0;
};

struct Plan {
  std::vector<Extremes> further;
  u32 stage = 0;          ///< The first that is wanted and not wholly counted,
  std::vector<u32> rows;  ///< and the rows that it lacks. Empty if no more is wanted.
};

/// Follows the rule as far as `known` reaches, which is in order of stage and row. It may hold
/// counts that are not wanted.
[[nodiscard]] Plan plan_stages(const Prepared& contrast, const Tally& tally,
                               std::span<const StageCount> known);

/// What `draws` draws of `null` say of the contrast's `row`.
[[nodiscard]] Extremes extremes_of(const Prepared& contrast, u32 row, const NullRow& null,
                                   u64 draws);

/// What `tally` says of each of `rows`, if it was counted for the problem of just those rows.
[[nodiscard]] std::vector<Extremes> extremes_of(const Prepared& contrast, const Problem& narrowed,
                                                std::span<const u32> rows, const Tally& tally);

}  // namespace permsea::nulls
