// Sums the cells of an AnnData by sample, without holding their matrix.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/notices.hpp"
#include "core/tables.hpp"
#include "io/h5ad_matrix.hpp"
#include "permsea/options.hpp"

namespace permsea::io {

/// A column of obs.
struct CellColumn {
  std::string name;
  SheetColumn::Holds holds = SheetColumn::Holds::unknown;
  std::function<std::vector<std::string>(RowRange)> cells;  ///< As FrameColumn::cells().
  std::vector<std::string> categories = {};
};

/// Cells by genes, in a file or in memory.
struct CellTable {
  using Visit = std::function<void(std::span<const MatrixEntry>)>;

  std::string name;  ///< Of the matrix, such as "layers/counts".
  std::size_t cells = 0;
  std::size_t genes = 0;
  std::vector<CellColumn> obs;
  std::function<void(const Visit&)> scan;  ///< As CellMatrix::scan().
};

/// `x` must outlive the result.
[[nodiscard]] CellTable cell_table(const CellMatrix& x);

/// Fills the samples, values and annotations of `matrix`, whose origin must be set.
///
/// `by` names a column of obs, or several with commas between them. Cells that agree in those, and
/// in options.split if that is set, make a sample. Samples are in the byte order of their labels.
/// Cells that lack a label, and samples of fewer than 10 cells, are left out with a notice. The
/// annotations are the columns of obs that are constant within each sample.
///
/// Throws InputError, ending in `other_matrices`, if the values are plainly not counts.
void sum_cells(const CellTable& x, const std::string& by, const Options& options,
               const std::string& other_matrices, Matrix& matrix, Notices& notices);

}  // namespace permsea::io
