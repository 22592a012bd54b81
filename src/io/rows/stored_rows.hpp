// A matrix in an HDF5 file, read some rows at a time.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/sparse_rows.hpp"
#include "io/arrays/array_file.hpp"

namespace permsea::io {

/// A dense dataset, or a group in AnnData's CSR or CSC form. A CSC matrix is first turned over into
/// a nameless file in the folder `scratch`. `file` must outlive the result.
///
/// Throws InputError unless the matrix is `rows` by `columns`.
[[nodiscard]] std::unique_ptr<RowSource> stored_rows(const ArrayFile& file, const std::string& path,
                                                     std::size_t rows, std::size_t columns,
                                                     const std::filesystem::path& scratch);

/// A group of data, indices and indptr that is known to be stored by rows.
[[nodiscard]] std::unique_ptr<RowSource> compressed_rows(const ArrayFile& file,
                                                         const std::string& path, std::size_t rows,
                                                         std::size_t columns);

}  // namespace permsea::io
