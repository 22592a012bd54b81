// Gene sets as a table with a column of sets and a column of genes, among any others.
#pragma once

#include "io/text/grid.hpp"
#include "io/text/origin.hpp"

namespace permsea::io {

/// Whether `row` names both a column of sets and a column of genes.
[[nodiscard]] bool is_set_header(const Grid& grid, const Grid::Row& row);

/// Whether `grid` is such a table rather than GMT or GMX. The order of its rows plays no part.
[[nodiscard]] bool is_set_table(const Grid& grid, const Members& members);

/// Adds its sets to the collection of `members`, and notes the columns that it took. Removes the
/// rows of `grid` that are no memberships. Throws InputError if the evidence does not decide.
void read_set_table(const Origin& file, Grid& grid, Members& members);

}  // namespace permsea::io
