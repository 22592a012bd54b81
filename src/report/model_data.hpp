// What report.html knows of a linear model. Each function requires file.has_model().
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "io/record/results_file.hpp"

namespace permsea::report {

/// The formula, the kind of values, the samples and their covariates.
[[nodiscard]] nlohmann::json model_of(const io::ResultsFile& file);

/// The coefficients, what is tested of them, and the degrees of freedom.
[[nodiscard]] nlohmann::json fit_of(const io::ResultsFile& file,
                                    const io::StoredContrast& contrast);

[[nodiscard]] nlohmann::json pca_of(const io::ResultsFile& file,
                                    const io::StoredContrast& contrast);

/// Some thousands of genes, evenly spaced in the order of their means.
[[nodiscard]] nlohmann::json trend_of(const io::ResultsFile& file,
                                      const io::StoredContrast& contrast);

/// What the labels 0, 1, 2, ... of an F-test's samples stand for. Empty for any other contrast.
[[nodiscard]] std::vector<std::string> levels_of(const io::ResultsFile& file,
                                                 const io::StoredContrast& contrast);

}  // namespace permsea::report
