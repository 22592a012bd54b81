// The least change to the genes' odds under which a random set reaches a score at one cut.
#pragma once

#include <span>
#include <vector>

#include "core/problem.hpp"

namespace permsea::nulls {

struct SolvedTilt {
  Tilt tilt = {};
  /// About the log of the number of sets that reach the score at this cut, and at least that much.
  double log_sets = 0;
  double lambda = 0;  ///< The multipliers of the set's size
  double theta = 0;   ///< and of its score.
};

class TiltSolver {
 public:
  /// `score` is a fraction of one. `bands` must outlive the solver.
  TiltSolver(std::span<const WeightBand> bands, u32 size, double score);

  /// The last cut at which the score can be reached.
  [[nodiscard]] u32 last_cut() const;

  /// Starts from `near`, and gives up once log_sets is known to be below `floor`.
  [[nodiscard]] SolvedTilt solve(u32 cut, const SolvedTilt& near, double floor);

 private:
  /// The score's condition, made linear: the hits' values must sum to at least zero. A gene's
  /// value is base + slope * weight, with one pair before the cut and one after.
  struct Condition {
    double base[2];
    double slope[2];
  };
  /// The function that is minimised, and what the odds imply, at one (lambda, theta).
  struct Point {
    double lambda, theta, dual;
    double hits, value, hits_before, total_weight;
    double hit_variance, covariance, value_variance;
  };

  void split_at(u32 cut);
  [[nodiscard]] Condition linearise(u32 cut, double hits_before, double total_weight);
  [[nodiscard]] Point evaluate(double lambda, double theta);
  [[nodiscard]] Point minimise(double lambda, double theta, double floor);

  std::span<const WeightBand> bands_;
  double genes_, size_, score_;
  std::size_t pieces_before_ = 0;
  std::vector<double> widths_, weights_, values_, chances_, softplus_;  ///< By piece of a band.
};

}  // namespace permsea::nulls
