// Exact p-values of a weighted list, by scoring every set.
#pragma once

#include <span>
#include <vector>

#include "core/problem.hpp"

namespace permsea::nulls {

/// Whether there are so few sets of `size` among `genes` that scoring all takes a few hundredths of
/// a second.
[[nodiscard]] bool can_enumerate(u32 genes, u32 size);

/// For each of `scores`, none of which is zero, the chance of one at least as far from zero, given
/// its sign.
[[nodiscard]] std::vector<TailEstimate> enumerate_tails(std::span<const double> weights, u32 size,
                                                        Alternative alternative,
                                                        std::span<const i32> scores);

}  // namespace permsea::nulls
