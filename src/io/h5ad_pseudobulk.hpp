// Sums the cells of an AnnData file by sample, without holding their matrix.
#pragma once

#include <string>

#include "core/notices.hpp"
#include "core/tables.hpp"
#include "io/h5ad_matrix.hpp"
#include "permsea/options.hpp"

namespace permsea::io {

/// Fills the samples, values and annotations of `matrix`, whose origin must be set.
///
/// `by` names a column of obs, or several with commas between them. Cells that agree in those, and
/// in options.split if that is set, make a sample. Samples are in the byte order of their labels.
/// Cells that lack a label, and samples of fewer than 10 cells, are left out with a notice. The
/// annotations are the columns of obs that are constant within each sample.
///
/// Throws InputError, ending in `other_matrices`, if the values are plainly not counts.
void sum_cells(const CellMatrix& x, const std::string& by, const Options& options,
               const std::string& other_matrices, Matrix& matrix, Notices& notices);

}  // namespace permsea::io
