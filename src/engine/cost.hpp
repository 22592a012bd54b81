// Rough times on one core of the CPU engine. They size batches and choose devices; no result
// depends on them.
#pragma once

#include <numeric>

#include "core/problem.hpp"

namespace permsea::engine {

[[nodiscard]] inline double core_seconds_per_permutation(const Problem& problem) {
  const double members = std::accumulate(problem.sizes.begin(), problem.sizes.end(), 0.0);
  if (problem.null_model == NullModel::genes) {
    return 1e-9 * (50 + 0.02 * problem.genes + 6.0 * problem.sizes.back() + 0.2 * members);
  }
  return 1e-9 * (500 + problem.genes * (10 + 0.1 * problem.experiment.samples()) + members);
}

[[nodiscard]] inline double core_seconds_per_sample(u32 size) {
  return 1e-9 * (4000 + 25.0 * size);
}

}  // namespace permsea::engine
