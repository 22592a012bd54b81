// A matrix of an AnnData file, dense, CSR or CSC, read a block at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "io/arrays/array_file.hpp"

namespace permsea::io {

/// Whether the matrix at `path` is CSC, and so cannot be read by rows where it lies.
[[nodiscard]] bool is_stored_by_column(const ArrayFile& file, const std::string& path);

struct MatrixEntry {
  std::uint32_t cell;  ///< A row of obs.
  std::uint32_t gene;  ///< A row of var.
  double value;
};

struct CellMatrix {
  const ArrayFile& file;
  std::string path;
  std::size_t cells;
  std::size_t genes;
  std::size_t values_per_read = std::size_t{1} << 20;

  /// Gives `visit` every entry that is not zero, some at a time. A gene's entries come in an order
  /// that does not depend on `values_per_read`. Throws InputError if the matrix is not cells by
  /// genes.
  void scan(const std::function<void(std::span<const MatrixEntry>)>& visit) const;
};

}  // namespace permsea::io
