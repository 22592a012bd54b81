// Tail probabilities of the gene-set null that are too small to count.
#pragma once

#include <span>
#include <vector>

#include "nulls/null.hpp"

namespace permsea::nulls {

/// One estimate for each task: exact for an unweighted list, otherwise sampled on `engine` to the
/// error that `precision` asks for. An estimate depends on its own task alone.
[[nodiscard]] std::vector<TailEstimate> estimate_tails(engine::Engine& engine,
                                                       std::span<const TailTask> tasks,
                                                       double precision, unsigned threads);

}  // namespace permsea::nulls
