// Covers all the sets that reach a score with regions, by branch and bound.
#pragma once

#include <vector>

#include "nulls/gene_sets/tails/log_mean.hpp"
#include "nulls/gene_sets/tails/region_bound.hpp"

namespace permsea::nulls {

struct BoundedRegion {
  Region region;
  RegionBound bound;
};

/// Starts from one region that holds everything, and keeps dividing the one with the largest bound
/// until that bound has little slack. Every set stays covered at every step, so stopping early
/// costs samples but never loses a way of reaching the score.
class Cover {
 public:
  /// `list` must outlive the cover.
  Cover(const WeightProfile& list, TailQuery query);

  /// Divides regions until the tight ones hold most of the total bound, or about `budget` regions
  /// have been bounded in all. The slack that counts as tight is divided by `strictness`.
  void tighten(std::size_t budget, double strictness);

  /// Valid until the next tighten(). Those with a negligible share of the total bound are left out.
  [[nodiscard]] std::vector<const BoundedRegion*> regions() const;

 private:
  /// The regions that differ only in their hits before `position`. Their bounds fall away from the
  /// likeliest count, so each is made only once its neighbour matters.
  struct Series {
    u32 position = 0;
    i32 hits = 0;
    i32 step = 0;  ///< 1 or -1; 0 if this is no series.
  };
  /// A bounded region, or else the rest of a series within it, with its last member's bound.
  struct Node : BoundedRegion {
    Series series;
    bool operator<(const Node& other) const { return bound.log_sets < other.bound.log_sets; }
  };

  void push(Node node);
  [[nodiscard]] Node pop();
  double add_region(Region region, const RegionBound& near);
  void continue_series(Node node);
  [[nodiscard]] bool divide(const Node& node, double strictness);
  [[nodiscard]] double log_total() const;

  const WeightProfile& list_;
  TailQuery query_;
  std::vector<Node> open_;  ///< A heap, with the largest bound first.
  std::vector<Node> tight_;
  std::size_t bounded_ = 0;
};

}  // namespace permsea::nulls
