// Folds the sets with a padj of at most 0.05 that tell the same story into groups.
#pragma once

#include <span>

#include "core/verdict.hpp"

namespace permsea::nulls {

/// Fills SetResult::group. `rows` are one contrast's, best first.
///
/// In turn, each such set joins the representative of its own sign whose leading edge is
/// most like its own, or becomes a representative if none is alike enough. The likeness must reach
/// 0.375. Every member therefore resembles its representative directly, and no group grows by a
/// chain of neighbours.
void group_sets(std::span<SetResult> rows);

}  // namespace permsea::nulls
