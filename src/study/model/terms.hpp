// The formula of a model and its covariates, from a sample sheet or from a design matrix.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "study/model/covariate.hpp"
#include "study/model/formula.hpp"

namespace permsea::study {

struct ModelTerms {
  Formula formula;
  std::vector<Covariate> covariates;  ///< One for each variable of the formula.
  std::optional<Covariate> split;
  std::vector<SheetColumn> columns;  ///< As given, for all of the above; each once.
  std::string origin;
  std::optional<Covariate> subject = {};
  std::vector<Covariate> unused =
      {};  ///< The sheet's other columns, as factors, if every sample has one.
};

/// A design matrix becomes a formula that adds up its columns, with no intercept.
/// Throws InputError unless there is just one of a formula and a matrix, and it can be read.
[[nodiscard]] ModelTerms read_terms(const Sheet& sheet, const Sheet& design_matrix,
                                    const Names& samples, const Options& options, Notices& notices);

}  // namespace permsea::study
