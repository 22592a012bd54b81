// Importance sampling from a few dozen tilts, on any engine. It takes a sum of weights to be nearly
// normal. Where that is false it can miss a way of reaching the score and not know it, so it is
// used only for ordinary queries on lists with even weights.
#pragma once

#include <span>
#include <vector>

#include "nulls/null.hpp"

namespace permsea::nulls {

/// Whether the list is long, no few genes dominate it, few weigh next to nothing, and neither end
/// is light. A list of t statistics at weight 1 usually passes.
[[nodiscard]] bool has_even_weights(std::span<const double> weights);

/// Whether the set is neither tiny nor much of the list, and its score is not close to the limit.
[[nodiscard]] bool is_ordinary_query(u32 genes, TailQuery query);

/// For each task, the chance that a random set reaches its score, or a `failed` estimate.
[[nodiscard]] std::vector<TailEstimate> sample_quickly(engine::Engine& engine,
                                                       std::span<const TailTask> tasks,
                                                       double precision, unsigned threads);

}  // namespace permsea::nulls
