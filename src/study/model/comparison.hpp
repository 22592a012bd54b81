// Turns a comparison within a design into weights on its coefficients, and into words.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "study/model/hypotheses.hpp"

namespace permsea::study {

/// A covariate going from one level or number to another.
struct Change {
  std::size_t covariate = 0;
  double from = 0;
  double to = 1;
};

/// The effect of one change, or the difference that further changes make to that effect.
struct Comparison {
  std::vector<Change> changes;
  std::vector<double> at;  ///< The values of the other covariates: 0 is a factor's first level.
};

/// A hypothesis with no sides of its own, whose value is just higher or lower.
[[nodiscard]] Hypothesis quantity(const std::string& name, std::string meaning,
                                  std::vector<double> weights);

[[nodiscard]] Hypothesis hypothesis_of(const ModelMatrix& design, const Comparison& comparison);

/// What `coefficient` stands for. One that is the mean of a level stands for that level against the
/// first. None for the intercept, a first level, or the mean of a combination of levels.
[[nodiscard]] std::optional<Hypothesis> hypothesis_of(const ModelMatrix& design,
                                                      const Coefficient& coefficient,
                                                      const std::vector<double>& at);

/// One test of whether any of `parts` is not 0.
[[nodiscard]] Hypothesis any_of(const ModelMatrix& design, const std::vector<Hypothesis>& parts);

}  // namespace permsea::study
