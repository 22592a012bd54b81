// A caller's matrix, read some cells at a time.
#pragma once

#include <memory>

#include "analyses/held/arrays.hpp"
#include "core/sparse_rows.hpp"

namespace permsea::analyses {

/// The cells are the columns of `matrix` or, if it is dense and `turned`, its rows. A sparse matrix
/// that is not stored by cell must hold floating-point numbers. `matrix` must outlive the result.
[[nodiscard]] std::unique_ptr<RowSource> held_cells(const held::Matrix& matrix, bool turned);

}  // namespace permsea::analyses
