// The special functions of a moderated t test. They are built on kernels/shared/elementary.h,
// because a platform's own differ in the last bit, and these reach the results.
#pragma once

namespace permsea::nulls {

// For x > 0.
[[nodiscard]] double digamma(double x);
[[nodiscard]] double trigamma(double x);
/// The y whose trigamma is x.
[[nodiscard]] double inverse_trigamma(double x);

/// The length of several t values with one denominator. Its square is their number times an F.
class StudentT {
 public:
  /// Requires a finite df > 0.
  explicit StudentT(double df, unsigned dimensions = 1);

  /// The chance of a value further from 0 than `t`, on either side; never below 1e-300.
  [[nodiscard]] double two_tails(double t) const;

  /// The positive t with those two_tails(). The search starts at `from`, which must not exceed it.
  [[nodiscard]] double quantile(double tails, double from = 0) const;

 private:
  double df_;
  double half_dimensions_;
  double log_beta_;  ///< Of df / 2 and that.
};

}  // namespace permsea::nulls
