// Reads a Tally.
#pragma once

#include <span>

#include "core/tally.hpp"

namespace permsea::nulls {

/// Whether a score is compared with the nulls from zero up, or from zero down.
[[nodiscard]] inline bool looks_up(i32 score, Alternative alternative) {
  return score > 0 || alternative == Alternative::greater;
}

/// Counts between cuts, summed so that any tail can be read at once.
template <class Count>
class Tails {
 public:
  /// `between` has one more count than `cuts`, which must outlive this.
  Tails(std::span<const i32> cuts, const Count* between) : cuts_(cuts), below_(cuts.size() + 2) {
    for (std::size_t i = 0; i <= cuts.size(); ++i) below_[i + 1] = below_[i] + between[i];
  }

  /// Of the values from `value` up, or from it down. The cuts must have been made for that value.
  [[nodiscard]] Count from(i32 value, bool up) const {
    const Count below = below_[cuts_at_most(cuts_.data(), cuts_.size(), up ? value : value + 1)];
    return up ? below_.back() - below : below;
  }

 private:
  std::span<const i32> cuts_;
  std::vector<Count> below_;
};

/// The null scores of one row that have one sign, or are zero.
struct NullSide {
  u64 count = 0;
  double mean = 0;  ///< Of their distances from zero; NaN if there are none.
  double sd = 0;    ///< NaN if there are fewer than two.
};

class NullRow {
 public:
  NullRow(const Problem& problem, const Tally& tally, u32 row);

  [[nodiscard]] const NullSide& side(bool up) const { return sides_[up ? 0 : 1]; }

  /// Of an observed score of this row: how many nulls are at least as far out.
  [[nodiscard]] u64 extreme(i32 score, bool up) const { return tails_.from(score, up); }

 private:
  Tails<u64> tails_;
  NullSide sides_[2];
};

[[nodiscard]] std::vector<NullRow> null_rows(const Problem& problem, const Tally& tally);

}  // namespace permsea::nulls
