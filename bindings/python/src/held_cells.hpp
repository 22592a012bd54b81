// A matrix of Python's, read some cells at a time.
#pragma once

#include <memory>

#include "arrays.hpp"
#include "core/sparse_rows.hpp"

namespace permsea::python {

/// The cells are the columns of `matrix` or, if it is dense and `turned`, its rows. A sparse matrix
/// that is not stored by cell must hold floating-point numbers. `matrix` must outlive the result.
[[nodiscard]] std::unique_ptr<RowSource> held_cells(const HeldMatrix& matrix, bool turned);

}  // namespace permsea::python
