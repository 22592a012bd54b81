// A part of the sets that reach a score, described so that its size can be bounded.
//
// A set's running sum peaks just after a hit. Call that place the cut, and let A be the weight of
// the hits before it, B that of the rest, and m the misses before it. The set reaches score E if
//     A / (A + B) >= level,   where level = E + m / (genes - size).
#pragma once

#include <vector>

#include "core/arithmetic.hpp"

namespace permsea::nulls {

/// Exactly `hits` of a set's genes lie from `begin` up to but not including `end`.
struct Quota {
  u32 begin = 0;
  u32 end = 0;
  u32 hits = 0;
};

/// The whole numbers from `least` to `most`.
struct Interval {
  i32 least = 0;
  i32 most = 0;
  [[nodiscard]] bool empty() const { return least > most; }
};

/// The sets that meet every quota and peak at one of `cuts`, after one of `misses`.
struct Region {
  std::vector<Quota> quotas;  ///< They divide the whole list, in order.
  Interval cuts;
  Interval misses;

  /// What the quotas allow.
  [[nodiscard]] Interval hits_before(i32 position) const;

  /// With fewer hits than this before the first cut, there are too many misses.
  [[nodiscard]] i32 hits_needed() const { return cuts.least - misses.most; }

  /// The index of the quota that holds the gene at `position`.
  [[nodiscard]] std::size_t quota_at(u32 position) const;

  /// Divides the quota that runs across `position`, so that a set has `hits` before it in all.
  /// Requires that hits_before(position) holds `hits`, among other counts.
  void fix_hits_before(u32 position, u32 hits);

  /// Narrows each limit to what the others allow. Returns false if no set is left.
  [[nodiscard]] bool narrow();
};

}  // namespace permsea::nulls
