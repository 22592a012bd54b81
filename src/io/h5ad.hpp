// AnnData files: X, dense or sparse, with the names in var and the sample sheet in obs.
#pragma once

#include <string>

#include "io/input_options.hpp"
#include "io/text/byte_stream.hpp"
#include "io/text/matrix.hpp"
#include "permsea/options.hpp"

namespace permsea::io {

/// Requires bytes.is_hdf5(). Genes are named by the column `id_column` of var, or by its index if
/// that is empty. Entries that a sparse matrix does not store are zeros.
[[nodiscard]] Matrix read_h5ad(const ByteStream& bytes, const InputOptions& input,
                               const Options& options, Notices& notices);

}  // namespace permsea::io
