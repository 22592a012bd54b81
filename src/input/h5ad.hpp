// AnnData files: X, dense or sparse, with the names in var and the sample sheet in obs.
#pragma once

#include <string>

#include "input/bytes.hpp"
#include "input/matrix.hpp"

namespace permsea::input {

/// Requires bytes.is_hdf5(). Genes are named by the column `id_column` of var, or by its index if
/// that is empty. Entries that a sparse matrix does not store are zeros.
[[nodiscard]] Matrix read_h5ad(const Bytes& bytes, const std::string& id_column);

}  // namespace permsea::input
