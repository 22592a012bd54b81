// The odds of one quota's genes under an exponential tilt.
#pragma once

#include <vector>

#include "nulls/gene_sets/tails/profile.hpp"
#include "nulls/gene_sets/tails/region.hpp"

namespace permsea::nulls {

/// A gene's value is its weight times `before` (>= 0) ahead of `cut`, and times `after` (<= 0) from
/// there on.
struct GeneValues {
  u32 cut = 0;
  double before = 0;
  double after = 0;
  [[nodiscard]] double per_weight(u32 position) const { return position < cut ? before : after; }
};

/// Draws genes independently with log odds lambda + theta * value, where lambda is such that the
/// quota is met on average.
class QuotaTilt {
 public:
  /// Neighbouring genes whose odds are taken as equal.
  struct Stretch {
    u32 begin, end;
    double weight;        ///< Their mean.
    double above_pivot;   ///< Their mean value, less that of the pivot.
    double chance;        ///< That one of them is drawn.
    double hit_variance;  ///< Of the number that are.
    [[nodiscard]] double hits() const { return chance * (end - begin); }
  };

  /// Of the sum of the drawn genes' values, given that the quota is met.
  struct Moments {
    double log_sum = 0;  ///< At least the log of the sum of e^(theta * that), over all choices.
    double mean = 0;
    double variance = 0;
  };

  /// No stretch will run across `boundary`, or across values.cut. `list` must outlive the tilt.
  /// Requires quota.hits > 0.
  QuotaTilt(const WeightProfile& list, Quota quota, GeneValues values, u32 boundary);

  /// Sets theta, finds its lambda, and divides the stretches as finely as that needs.
  Moments tilt(double theta);

  [[nodiscard]] const Quota& quota() const { return quota_; }
  [[nodiscard]] bool has_choice() const { return quota_.hits < quota_.end - quota_.begin; }
  [[nodiscard]] const std::vector<Stretch>& stretches() const { return stretches_; }
  [[nodiscard]] double hit_variance() const { return hit_variance_; }
  [[nodiscard]] double log_odds(const Stretch& stretch) const {
    return pivot_log_odds_ + theta_ * stretch.above_pivot;
  }
  /// How much the sum of values rises when a gene of `stretch` replaces a typical one.
  [[nodiscard]] double gain(const Stretch& stretch) const { return stretch.above_pivot - typical_; }
  /// This tilt's lambda less that of `other`, which has the same theta.
  [[nodiscard]] double lambda_above(const QuotaTilt& other) const {
    return pivot_log_odds_ - other.pivot_log_odds_ - theta_ * (pivot_ - other.pivot_);
  }

 private:
  [[nodiscard]] Stretch stretch_of(u32 begin, u32 end) const;
  [[nodiscard]] bool is_too_coarse(u32 begin, u32 end) const;
  void append_finely(const Stretch& stretch, std::vector<Stretch>& to) const;
  bool divide_stretches();
  void meet_quota();

  const WeightProfile* list_;
  Quota quota_;
  GeneValues values_;
  /// The value of the last gene that the best choice would take. Its log odds stay moderate however
  /// large theta is, so all others are measured from it.
  double pivot_ = 0;
  double pivot_log_odds_ = 0;
  double theta_ = 0;
  double typical_ = 0;  ///< The mean of above_pivot, weighted by hit_variance.
  double excess_hits_ = 0;
  double hit_variance_ = 0;
  std::vector<Stretch> stretches_;
};

}  // namespace permsea::nulls
