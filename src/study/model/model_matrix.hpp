// A formula's coefficients for some samples, coded and named as by R's model.matrix().
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/study.hpp"
#include "study/model/covariate.hpp"
#include "study/model/formula.hpp"

namespace permsea::study {

/// One of the things whose product is a column: a number, or whether a factor has a level.
struct Part {
  std::size_t covariate = 0;
  std::size_t level = 0;       ///< Or the column of a curve.
  bool against_first = false;  ///< The term has no column for the factor's first level.
};

struct Coefficient {
  std::string name;
  std::string term;
  std::vector<Part> parts;  ///< None for the intercept.
};

class ModelMatrix {
 public:
  /// `covariates` has one entry for each of the formula's variables, with a value for each of
  /// `samples`. Throws InputError if a factor has one level among them.
  ModelMatrix(const Formula& formula, const std::vector<Covariate>& covariates,
              std::span<const std::uint32_t> samples);

  [[nodiscard]] std::size_t samples() const { return samples_; }
  /// Restricted to the samples.
  [[nodiscard]] const std::vector<Covariate>& covariates() const { return covariates_; }
  [[nodiscard]] const std::vector<Coefficient>& coefficients() const { return coefficients_; }
  [[nodiscard]] Names names() const;

  /// The row of a sample that has these values of the covariates.
  [[nodiscard]] std::vector<double> row(std::span<const double> values) const;

  /// For independent samples of equal noise. Throws InputError, naming the terms at fault, if it
  /// leaves no residual degrees of freedom.
  [[nodiscard]] std::shared_ptr<const Design> design() const;
  /// Throws InputError, naming the terms that keep `combination` from being estimated in `design`.
  [[noreturn]] void refuse_confounded(const Design& design,
                                      const std::vector<double>& combination) const;

  /// Each covariate's origin().
  [[nodiscard]] std::vector<double> origin() const;

  /// The covariates other than `covariate` that share a term with it.
  [[nodiscard]] std::vector<std::size_t> interacting_with(std::size_t covariate) const;

 private:
  void add_term(const Term& term, const std::vector<bool>& against_first);
  [[noreturn]] void refuse_saturated() const;

  std::size_t samples_;
  std::vector<Covariate> covariates_;
  std::vector<Coefficient> coefficients_;
};

}  // namespace permsea::study
