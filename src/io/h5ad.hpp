// AnnData files: a matrix, dense or sparse, with the names in var and the sample sheet in obs.
#pragma once

#include "core/input_options.hpp"
#include "core/notices.hpp"
#include "core/tables.hpp"
#include "io/hdf5/h5_reader.hpp"
#include "io/text/byte_stream.hpp"
#include "io/text/vocabulary.hpp"
#include "permsea/options.hpp"

namespace permsea::io {

/// Throws InputError if the HDF5 file `bytes` comes through a pipe or gzip.
void require_seekable(const ByteStream& bytes);

struct AnnDataMatrix {
  std::string path;
  /// `input.id_column` stands first, if it is given.
  GeneColumns var;
  std::string advice;  ///< What else `layer` could choose.
};

/// X or `input.layer`, with all that could name its genes. Throws InputError.
[[nodiscard]] AnnDataMatrix choose_matrix(const H5Reader& file, const std::string& origin,
                                          const InputOptions& input, Notices& notices);

/// Reads X, or `input.layer`. Genes are named by the column `input.id_column` of var, or by
/// best_gene_names() if that is empty. Entries that a sparse matrix does not store are zeros. With
/// `input.pseudobulk` the columns are sums of cells, as sum_cells() describes.
///
/// Requires bytes.is_hdf5().
[[nodiscard]] Matrix read_h5ad(const ByteStream& bytes, const InputOptions& input,
                               const Options& options, const Vocabulary& known, Notices& notices);

/// Only the names of that matrix's genes.
[[nodiscard]] std::vector<std::string> read_h5ad_genes(const ByteStream& bytes,
                                                       const InputOptions& input, Notices& notices);

}  // namespace permsea::io
