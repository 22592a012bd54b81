// Draws sets with a region's odds, meeting its quotas exactly.
#pragma once

#include <span>
#include <vector>

#include "nulls/gene_sets/tails/region_bound.hpp"

namespace permsea::nulls {

/// A piece's number of hits is binomial. For each piece we tabulate the chance that it and the
/// later pieces of its quota hold each number of hits, and then draw the counts one by one.
class RegionDraw {
 public:
  /// `pieces` cover those of `quotas` that leave a choice.
  RegionDraw(std::span<const Quota> quotas, std::span<const Piece> pieces);

  /// Fills `hits` with ascending positions, and returns the log of the chance of that set.
  double draw(RandomStream& stream, std::vector<u32>& hits);

 private:
  /// The chances of the counts from `first` on. All others are negligible.
  struct Chances {
    u32 first = 0;
    std::vector<double> values = {1};
    [[nodiscard]] u32 end() const { return first + values.size(); }
    [[nodiscard]] double of(u32 count) const {
      return count >= first && count < end() ? values[count - first] : 0;
    }
  };
  struct Step {
    Piece piece;
    u32 quota_hits = 0;  ///< What the quota asks for, in its first piece; else 0.
    Chances own;
    Chances later;     ///< Of the quota's later pieces together.
    Chances together;  ///< Of both.
  };

  [[nodiscard]] static Chances binomial(u32 trials, double odds);
  [[nodiscard]] static Chances sum_of(const Chances& a, const Chances& b, u32 most);
  void add_steps(const Quota& quota, std::span<const Piece> pieces);
  void mark_uniformly(RandomStream& stream, const Piece& piece, u32 count);

  std::vector<Step> steps_;
  double log_normaliser_ = 0;
  std::vector<u64> forced_;  ///< A bit for each gene of a full quota.
  std::vector<u64> marked_;  ///< A bit for each gene of the set being drawn.
};

}  // namespace permsea::nulls
