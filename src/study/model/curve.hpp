// The smooth functions of a number that ns() and poly() stand for.
#pragma once

#include <span>
#include <vector>

namespace permsea::study {

class Curve {
 public:
  /// The natural cubic splines with `knots` at evenly spaced quantiles of `x`, its ends included.
  /// They span what R's do, and are 0 at the lowest x. Knots that coincide count once.
  [[nodiscard]] static Curve natural(std::span<const double> x, std::size_t knots);
  /// As R's poly(). Requires more distinct values than `degree`.
  [[nodiscard]] static Curve polynomial(std::span<const double> x, std::size_t degree);

  /// Without the constant.
  [[nodiscard]] std::size_t columns() const { return points_.size() - 1; }
  [[nodiscard]] double at(double x, std::size_t column) const;
  /// From the lowest x to the highest. A curve is known by its values there.
  [[nodiscard]] const std::vector<double>& points() const { return points_; }

 private:
  std::vector<double> points_;
  std::vector<double> knots_;  ///< From 0 to 1. Empty for a polynomial,
  // which has these, for the recurrence of its orthonormal columns.
  std::vector<double> centres_;
  std::vector<double> lengths_;
};

}  // namespace permsea::study
