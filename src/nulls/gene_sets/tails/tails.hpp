// Tail probabilities of the gene-set null that are too small to count.
#pragma once

#include <span>
#include <vector>

#include "nulls/null.hpp"

namespace permsea::nulls {

enum class TailMethod {
  lattice,      ///< Exact, for an unweighted list.
  enumeration,  ///< Exact, where the sets are few.
  quick,        ///< Sampled on the engine, for ordinary sets in a list with even weights.
  bounded       ///< Sampled on the host, for everything else.
};

/// The first method that applies. It depends on the list and the query alone.
[[nodiscard]] TailMethod method_for(const TailTask& task);

/// One estimate for each task: exact, or sampled to the error that `precision` asks for. An
/// estimate depends on its own task alone, and not on the engine.
[[nodiscard]] std::vector<TailEstimate> estimate_tails(engine::Engine& engine,
                                                       std::span<const TailTask> tasks,
                                                       double precision, unsigned threads);

}  // namespace permsea::nulls
