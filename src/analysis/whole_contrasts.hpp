// The statistical procedure of passes.hpp, for contrasts that one thread does whole.
#pragma once

#include <functional>
#include <span>

#include "nulls/null.hpp"

namespace permsea::analysis {

/// Counts all of `range`.
using CountRange = std::function<Tally(const Problem& problem, Range range)>;

/// What contrasts that share their scorers have counted together.
struct SharedCounts {
  Problem problem;  ///< With the cuts of them all.
  Tally tally;
};

/// Does the pilot, the permutations and the further stages of `contrasts`, each draw once for all.
/// Each gets just the counts that it would alone. One that has a pilot must be alone.
[[nodiscard]] SharedCounts count_together(std::span<nulls::Prepared> contrasts,
                                          const nulls::Null& null, const CountRange& count);

}  // namespace permsea::analysis
