// Sums the cells of an AnnData by sample, without holding their matrix.
#pragma once

#include "io/anndata/cell_table.hpp"

namespace permsea::io {

/// Fills the samples, values and annotations of `matrix`, whose origin must be set.
///
/// `by` names a column of obs, or several with commas between them. Cells that agree in those, and
/// in options.split if that is set, make a sample. Samples are in the byte order of their labels.
/// Cells that lack a label, and samples of fewer than 10 cells, are left out with a notice. The
/// annotations are the columns of obs that are constant within each sample.
///
/// Throws InputError if the values are plainly not counts.
void sum_cells(const CellTable& x, const std::string& by, const Options& options, Matrix& matrix,
               Notices& notices);

}  // namespace permsea::io
