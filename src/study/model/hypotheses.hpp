// What a contrast tests, as weights on a design's coefficients and in words.
#pragma once

#include <string>
#include <vector>

#include "study/model/model_matrix.hpp"

namespace permsea::study {

struct Hypothesis {
  std::string name;
  std::string long_name;  ///< For when two would share a name.
  std::string positive;
  std::string negative;
  std::string meaning;  ///< Completes "a positive score means".
  std::vector<double> weights;
  std::vector<std::vector<double>> joined = {};  ///< More weights, for an F-test.
  std::vector<std::size_t> covariates = {};      ///< Those whose values it compares.
  bool compares_levels = false;  ///< `positive` and `negative` are two levels of a factor.
  double from = 0;               ///< If it compares levels.
  double to = 0;
  std::string condition = {};  ///< Where it holds, if an interaction makes that matter.
  std::vector<std::pair<std::size_t, double>> at = {};  ///< That, as covariates and values.
  bool is_asked_within = false;                         ///< Its condition was asked for.
};

/// One for each column of the last term, leaving out a factor's first level.
/// Throws InputError if that term compares nothing.
[[nodiscard]] std::vector<Hypothesis> default_hypotheses(const ModelMatrix& design);

/// `text` is column:A:B, a term of the design, any(term), or a combination of coefficients. "name="
/// may go before it, and "@column=level" after all but the last. `whole` is the design of all
/// samples, of which `design` may have only some. Throws InputError if `text` has no meaning in
/// `design`, or not the one that it has in `whole`.
[[nodiscard]] std::vector<Hypothesis> parse_hypotheses(const std::string& text,
                                                       const ModelMatrix& design,
                                                       const ModelMatrix& whole);

}  // namespace permsea::study
