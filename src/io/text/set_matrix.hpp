// Gene sets as a matrix of genes by sets, either way up, with 0 or nothing for a gene outside a
// set.
#pragma once

#include "io/text/grid.hpp"

namespace permsea::io {

[[nodiscard]] bool is_set_matrix(const Grid& grid);

/// Adds its sets to the collection of `members`. A negative number counts against its set.
void read_set_matrix(const Origin& file, const Grid& grid, Members& members);

}  // namespace permsea::io
