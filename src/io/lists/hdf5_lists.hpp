// Ranked lists in an HDF5 file: the rows of AnnData, or the columns of GCTX.
#pragma once

#include <filesystem>

#include "core/tables.hpp"
#include "io/text/byte_stream.hpp"
#include "io/text/origin.hpp"
#include "io/text/vocabulary.hpp"

namespace permsea::io {

/// Every list, or the one that `score_column` names. `layer` and `id_column` choose the matrix and
/// the genes' names. A CSC matrix is turned over in the folder `scratch`.
///
/// Requires bytes.holds_arrays(). Throws InputError.
[[nodiscard]] RankTable read_hdf5_lists(const ByteStream& bytes, const InputOptions& input,
                                        const Vocabulary& known,
                                        const std::filesystem::path& scratch, Notices& notices);

}  // namespace permsea::io
