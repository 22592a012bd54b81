// The data frames of an AnnData file, obs and var.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/anndata/cell_table.hpp"
#include "io/arrays/array_file.hpp"

namespace permsea::io {

/// A column in any of AnnData's encodings. Its numbers are written out. Its file must outlive it.
struct FrameColumn : CellColumn {
  std::size_t size = 0;

  [[nodiscard]] Names whole() const { return cells({0, size}); }
};

/// Nothing if `frame` has no `name`, or that is not a column.
[[nodiscard]] std::optional<FrameColumn> find_column(const ArrayFile& file,
                                                     const std::string& frame,
                                                     const std::string& name);

/// The names of a frame's rows, of which there is at least one.
[[nodiscard]] FrameColumn index_of(const ArrayFile& file, const std::string& frame);

/// Every other column, by name. Throws InputError if one is not as long as the index.
[[nodiscard]] std::vector<CellColumn> columns_of(const ArrayFile& file, const std::string& frame);

}  // namespace permsea::io
