// A comparison of samples in the form that the engines shuffle.
#pragma once

#include <vector>

#include "core/study.hpp"
#include "engine/inputs.hpp"

namespace permsea::nulls {

using engine::Experiment;

/// Fills the metric, values, totals, labels and blocks, for Contrast::genes.
[[nodiscard]] Experiment lay_out_experiment(const Study& study, const Contrast& contrast,
                                            unsigned threads);

/// Each gene's metric under the true labels, by the arithmetic of the engines.
[[nodiscard]] std::vector<double> observed_metrics(const Experiment& experiment,
                                                   const Contrast& contrast, unsigned threads);

/// The order in which to rank `metrics`: those that agree to 40 bits differ by rounding alone, and
/// are made equal.
[[nodiscard]] std::vector<double> without_noise(std::vector<double> metrics);

/// The number of distinct labelings, or the largest u64 if that is over 2^62.
[[nodiscard]] u64 count_labelings(const Experiment& experiment);

}  // namespace permsea::nulls
