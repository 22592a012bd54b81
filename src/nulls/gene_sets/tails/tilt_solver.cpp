// A set reaches score E at cut x if C / W - (x - j) / (n - k) >= E, where its j hits before x weigh
// C and all its hits W. Made linear in the hits, that says sum(value) >= 0. Drawing each gene with
// log odds lambda + theta * value meets it on average, with k hits expected, at the minimum of the
// convex function
//     dual = sum over genes of log(1 + odds) - lambda * k.
// At any point, exp(dual) bounds the number of such sets.

#include "nulls/gene_sets/tails/tilt_solver.hpp"

#include <algorithm>

#include "nulls/common/wide_vectors.hpp"

namespace permsea::nulls {
namespace {

/// A dual below this proves that no set meets the condition.
constexpr double infeasible = -3;

/// Separate loops, so that the exponentials and logarithms are vectorised. softplus(x) is
/// log(1 + e^x).
PERMSEA_WIDE_VECTORS void chances_at(double lambda, double theta, const double* __restrict values,
                                     std::size_t pieces, double* __restrict chances,
                                     double* __restrict softplus) {
  for (std::size_t i = 0; i < pieces; ++i) {
    chances[i] = portable_exp(-smaller(fabs(lambda + theta * values[i]), 100.0));
  }
  for (std::size_t i = 0; i < pieces; ++i) {
    const double log_odds = lambda + theta * values[i];
    const double lesser = chances[i];
    softplus[i] = larger(log_odds, 0.0) + portable_log(1 + lesser);
    chances[i] = (log_odds > 0 ? 1.0 : lesser) / (1 + lesser);
  }
}

}  // namespace

// The slack of its rounding keeps the odds finite for a score that only one set reaches.
TiltSolver::TiltSolver(std::span<const WeightBand> bands, u32 size, double score)
    : bands_(bands),
      genes_(double(bands.back().end)),
      size_(size),
      score_(score - 1.0 / SCORE_ONE) {}

u32 TiltSolver::last_cut() const {
  return u32(smaller(size_ + (1 - score_) * (genes_ - size_), genes_));
}

void TiltSolver::split_at(u32 cut) {
  widths_.clear();
  weights_.clear();
  u64 start = 0;
  const auto add_piece = [&](u64 end, double weight) {
    widths_.push_back(double(end - start));
    weights_.push_back(weight);
    start = end;
    if (end == cut) pieces_before_ = widths_.size();
  };
  for (const WeightBand& band : bands_) {
    if (start < cut && cut < band.end) add_piece(cut, band.weight);
    add_piece(band.end, band.weight);
  }
  for (auto* column : {&values_, &chances_, &softplus_}) column->resize(widths_.size());
}

/// The condition is linear but for the product of the hits before the cut and their total weight,
/// which is expanded about the given values. Also fills values_.
TiltSolver::Condition TiltSolver::linearise(u32 cut, double hits_before, double total_weight) {
  const double level = score_ + (cut - hits_before) / (genes_ - size_);
  // Each hit before the cut spares a miss, which is worth this much weight.
  const double miss_price = total_weight / (genes_ - size_);
  const double charge = miss_price * hits_before / size_;
  const Condition condition = {{miss_price - charge, -charge}, {1 - level, -level}};
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const int side = i < pieces_before_ ? 0 : 1;
    values_[i] = condition.base[side] + condition.slope[side] * weights_[i];
  }
  return condition;
}

TiltSolver::Point TiltSolver::evaluate(double lambda, double theta) {
  const std::size_t pieces = values_.size();
  chances_at(lambda, theta, values_.data(), pieces, chances_.data(), softplus_.data());
  Point point = {lambda, theta, -lambda * size_, 0, 0, 0, 0, 0, 0, 0};
  for (std::size_t i = 0; i < pieces; ++i) {
    const double hits = widths_[i] * chances_[i];
    const double variance = hits * (1 - chances_[i]);
    point.dual += widths_[i] * softplus_[i];
    point.hits += hits;
    point.value += hits * values_[i];
    point.total_weight += hits * weights_[i];
    point.hit_variance += variance;
    point.covariance += variance * values_[i];
    point.value_variance += variance * values_[i] * values_[i];
    if (i + 1 == pieces_before_) point.hits_before = point.hits;
  }
  return point;
}

/// Newton's method, halving each step until it descends.
TiltSolver::Point TiltSolver::minimise(double lambda, double theta, double floor) {
  double mean_value = 0;
  for (std::size_t i = 0; i < values_.size(); ++i) mean_value += widths_[i] * values_[i];
  const double uniform = portable_log(size_ / (genes_ - size_));
  if (mean_value >= 0) return evaluate(uniform, 0);

  Point point = evaluate(lambda, theta);
  const double uniform_dual = genes_ * portable_log(genes_ / (genes_ - size_)) - uniform * size_;
  if (theta == 0 || !(point.dual < uniform_dual)) point = evaluate(uniform, 0);
  for (int iteration = 0; iteration < 200 && point.dual > floor; ++iteration) {
    const double excess = point.hits - size_;
    const double hit_variance = point.hit_variance * (1 + 1e-9) + 1e-12;
    const double determinant =
        hit_variance * point.value_variance - point.covariance * point.covariance;
    if (!(determinant > 0)) break;
    double by_lambda =
        (point.covariance * point.value - point.value_variance * excess) / determinant;
    double by_theta = (point.covariance * excess - hit_variance * point.value) / determinant;
    const double promised_fall = -(by_lambda * excess + by_theta * point.value);
    // A far step in theta may still be due where a few heavy genes hide the scale of the rest,
    // unless no more than a set or two are left.
    if (promised_fall < 0.01 && (fabs(by_theta) < 0.01 * point.theta || point.dual < 1)) break;
    bool descended = false;
    for (int halving = 0; halving < 40 && !descended; ++halving, by_lambda /= 2, by_theta /= 2) {
      if (point.theta + by_theta <= 0) continue;
      const Point next = evaluate(point.lambda + by_lambda, point.theta + by_theta);
      descended = next.dual <= point.dual + 1e-9;
      if (descended) point = next;
    }
    if (!descended) break;
  }
  return point;
}

SolvedTilt TiltSolver::solve(u32 cut, const SolvedTilt& near, double floor) {
  split_at(cut);
  floor = larger(floor, infeasible);
  // Counting as few misses as there can be only relaxes the condition, so giving up is safe.
  double hits_before = smaller(size_, cut);
  double total_weight = 0;
  Condition condition = linearise(cut, hits_before, total_weight);
  Point point = minimise(near.lambda, near.theta, floor);
  for (int round = 0; round < 6 && point.dual > floor; ++round) {
    const double weight_range =
        fabs(point.total_weight - total_weight) + point.total_weight / sqrt(size_);
    // What the linear form leaves out, in log odds.
    const double neglected =
        point.theta * fabs(point.hits_before - hits_before) * weight_range / (genes_ - size_);
    if (neglected < 0.3 && (point.theta > 0 || round > 1)) break;
    // First the price of a miss is put right, which alone may bring the hits back before the cut.
    if (round > 0) hits_before = point.hits_before;
    total_weight = point.total_weight;
    const Condition closer = linearise(cut, hits_before, total_weight);
    const Point next = minimise(point.lambda, point.theta, infeasible);
    if (next.dual <= infeasible) break;
    condition = closer;
    point = next;
  }

  SolvedTilt solved = {{}, point.dual, point.lambda, point.theta};
  for (const int side : {0, 1}) {
    solved.tilt.base[side] = point.lambda + point.theta * condition.base[side];
    solved.tilt.slope[side] = point.theta * condition.slope[side];
  }
  solved.tilt.hits = point.hits;
  // Independent draws give exactly `size` hits with a chance of about 1 / sqrt(2 pi variance).
  solved.tilt.log_normaliser =
      point.dual + point.lambda * size_ - 0.5 * portable_log(1 + 6.283 * point.hit_variance);
  solved.tilt.cut = cut;
  return solved;
}

}  // namespace permsea::nulls
