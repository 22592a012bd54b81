// The directions that a table of sets gives its members.
#pragma once

#include <span>
#include <vector>

#include "io/text/grid.hpp"
#include "io/text/layout.hpp"
#include "io/text/origin.hpp"

namespace permsea::io {

/// The sign of each row, or nothing if no column gives any member a negative one.
[[nodiscard]] std::vector<int> signs_of(const Origin& file, const Layout& layout, const Grid& grid,
                                        const Indices& sets, std::size_t genes);

/// A member that a table gives both ways has no direction to be tested in.
void drop_conflicts(const Origin& file, std::span<ListedSet> sets);

}  // namespace permsea::io
