// A comparison of samples in the form that the engines shuffle.
#pragma once

#include <vector>

#include "core/problem.hpp"
#include "core/study.hpp"

namespace permsea::nulls {

/// Fills the metric, values, totals, labels and blocks, for Contrast::genes.
[[nodiscard]] Experiment lay_out_experiment(const Study& study, const Contrast& contrast,
                                            unsigned threads);

/// Each gene's metric under the true labels, by the arithmetic of the engines.
[[nodiscard]] std::vector<double> observed_metrics(const Experiment& experiment,
                                                   const Contrast& contrast, unsigned threads);

/// The number of distinct labelings, or the largest u64 if that is over 2^62.
[[nodiscard]] u64 count_labelings(const Experiment& experiment);

}  // namespace permsea::nulls
