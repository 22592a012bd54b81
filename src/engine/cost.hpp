// Rough times on one core of the CPU engine. They size batches and choose devices; no result
// depends on them.
#pragma once

#include "engine/stages.hpp"

namespace permsea::engine {

[[nodiscard]] inline double core_seconds_per_permutation(const Problem& problem) {
  return problem.stages->core_seconds(problem);
}

[[nodiscard]] inline double core_seconds_per_sample(u32 size) {
  return 1e-9 * (4000 + 25.0 * size);
}

}  // namespace permsea::engine
