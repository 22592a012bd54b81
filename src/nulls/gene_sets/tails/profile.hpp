// A list's weights, arranged for questions about whole stretches of it.
#pragma once

#include <span>
#include <vector>

#include "core/arithmetic.hpp"

namespace permsea::nulls {

/// Positions count from the end of the list that a score's sign points to. A stretch runs from
/// `begin` up to but not including `end`, and is never empty.
class WeightProfile {
 public:
  /// `weights` must fall and then rise, as those of any ranked list do. Either part may be empty.
  WeightProfile(std::vector<double> weights, bool from_bottom);

  [[nodiscard]] u32 genes() const { return weights_.size(); }

  /// The weights as given, for scoring.
  [[nodiscard]] const std::vector<double>& given() const { return given_; }

  /// Rescaled, and never zero: the genes of no weight get equal ones, too small to move any score
  /// but that of a set which holds nothing else.
  [[nodiscard]] double weight(u32 position) const { return weights_[position]; }

  /// Where the list is divided so that, between two ends, weights are of one magnitude and only
  /// fall or only rise.
  [[nodiscard]] std::span<const u32> band_ends() const { return band_ends_; }

  /// The stretch must lie within a band.
  [[nodiscard]] double mean(u32 begin, u32 end) const;

  /// The weight of the stretch's heaviest gene for `rank` 1, and of its lightest for end - begin.
  [[nodiscard]] double nth_heaviest(u32 begin, u32 end, u32 rank) const;

 private:
  void find_bands();

  std::vector<double> given_;
  std::vector<double> weights_;
  u32 valley_ = 0;  ///< A lightest gene.
  /// The weight between the valley and each position. Summed outwards, so that heavy genes do not
  /// swamp the digits of light ones.
  std::vector<double> from_valley_;
  std::vector<u32> band_ends_;
};

}  // namespace permsea::nulls
