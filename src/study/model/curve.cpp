#include "study/model/curve.hpp"

#include <algorithm>
#include <cmath>

#include "study/model/counts.hpp"

namespace permsea::study {

Curve Curve::natural(std::span<const double> x, std::size_t knots) {
  std::vector<double> values(x.begin(), x.end());
  Curve curve;
  for (std::size_t k = 0; k < knots; ++k)
    curve.points_.push_back(
        quantile(values, double(k) / double(std::max<std::size_t>(knots - 1, 1))));
  std::vector<double>& points = curve.points_;
  points.erase(std::unique(points.begin(), points.end()), points.end());
  for (const double point : points)
    curve.knots_.push_back((point - points.front()) / (points.back() - points.front()));
  return curve;
}

Curve Curve::polynomial(std::span<const double> x, std::size_t degree) {
  const auto [lowest, highest] = std::ranges::minmax(x);
  Curve curve;
  curve.lengths_ = {std::sqrt(double(x.size()))};
  for (std::size_t k = 0; k <= degree; ++k)
    curve.points_.push_back(lowest + (highest - lowest) * double(k) / double(degree));
  for (std::size_t column = 0; column < degree; ++column) {
    double centre = 0;
    for (const double value : x) {
      const double last = column == 0 ? 1 / curve.lengths_[0] : curve.at(value, column - 1);
      centre += value * last * last;
    }
    curve.centres_.push_back(centre);
    curve.lengths_.push_back(1);
    double squares = 0;
    for (const double value : x) squares += curve.at(value, column) * curve.at(value, column);
    curve.lengths_.back() = std::sqrt(squares);
  }
  return curve;
}

double Curve::at(double x, std::size_t column) const {
  if (knots_.empty()) {
    double before = 0;
    double last = 1 / lengths_[0];
    for (std::size_t k = 0; k <= column; ++k) {
      const double next = ((x - centres_[k]) * last - lengths_[k] * before) / lengths_[k + 1];
      before = last;
      last = next;
    }
    return last;
  }
  const double u = (x - points_.front()) / (points_.back() - points_.front());
  const auto cube_past = [&](double knot) {
    const double past = std::max(u - knot, 0.0);
    return past * past * past / (1 - knot);
  };
  return column == 0 ? u : cube_past(knots_[column - 1]) - cube_past(knots_[knots_.size() - 2]);
}

}  // namespace permsea::study
