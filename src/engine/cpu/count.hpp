// Counts a batch of null scores.
#pragma once

#include "core/tally.hpp"

namespace permsea::engine {

/// Adds scores[row * stride + i], for i below `count`, to `tally`.
void count_scores(const Problem& problem, const i32* scores, std::size_t stride, u32 count,
                  PartialTally& tally);

}  // namespace permsea::engine
