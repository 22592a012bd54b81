// AnnData, as .h5ad or Zarr: a matrix, dense or sparse, with its genes in var and its cells in obs.
#pragma once

#include "io/anndata/cell_table.hpp"
#include "io/text/byte_stream.hpp"

namespace permsea::io {

/// The HDF5 file or the Zarr folder at `path`.
[[nodiscard]] std::shared_ptr<const ArrayFile> open_arrays(const std::string& path);

/// Requires bytes.holds_arrays(). Throws InputError if they come through a pipe or gzip.
[[nodiscard]] std::shared_ptr<const ArrayFile> open_arrays(const ByteStream& bytes);

/// X or `input.layer`, whose path is "/" and the table's name. Genes are named by the column
/// `input.id_column` of var, or else by choose_genes().
[[nodiscard]] CellTable open_anndata(const std::shared_ptr<const ArrayFile>& opened,
                                     const InputOptions& input, const Vocabulary& known,
                                     Notices& notices);

}  // namespace permsea::io
