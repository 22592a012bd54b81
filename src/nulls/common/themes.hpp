// Joins groups of sets into few enough themes to read.
#pragma once

#include <span>

#include "core/results.hpp"

namespace permsea::nulls {

/// Fills SetResult::theme. `rows` are one contrast's, best first, and already grouped.
///
/// Each group starts as a theme. The two most alike themes are joined, again and again, while their
/// likeness reaches 0.2, or while it is above 0 and there are more than 36. The likeness of two
/// themes is the mean of that between their groups' representatives (average linkage). A theme is
/// named after its best set. Only the best 1,000 groups are clustered; each later one joins the
/// theme that it is most like, if it is like any.
void find_themes(std::span<SetResult> rows);

}  // namespace permsea::nulls
