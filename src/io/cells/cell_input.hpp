// The input of `score`: a matrix that is read a block of cells at a time, whatever its format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/labelled_cells.hpp"
#include "core/sparse_rows.hpp"
#include "io/anndata/cell_table.hpp"
#include "io/cells/embedding.hpp"
#include "io/hdf5/h5_reader.hpp"
#include "io/load.hpp"

namespace permsea::io {

using permsea::CellGroups;

/// A column that describes the cells, and the option that names it.
struct WantedColumn {
  const char* flag;
  std::string name;  ///< May be empty.
  std::size_t most_values;
};

struct CellInput {
  /// The sets, the chip, and of the matrix its origin and ids. Its checksum covers only its genes'
  /// names and its shape, unless it is a table of text.
  Loaded loaded;
  std::vector<std::uint32_t> passed_over;  ///< Features that are not genes, ascending.
  std::string advice;                      ///< What other matrices the file holds.

  std::shared_ptr<const void> storage;  ///< What the members below read from.
  std::unique_ptr<RowSource> cells;
  /// For open_cells_at(); empty if only this process can read the cells.
  std::vector<std::uint8_t> address;
  CellTexts names;
  std::vector<CellGroups> columns;     ///< One for each that was wanted.
  std::vector<Embedding> embeddings;   ///< Those that the input has,
  std::optional<Embedding> embedding;  ///< and the one to draw on.
};

/// Opens a matrix that the caller holds, in place of a file. It sets CellInput::cells and what goes
/// with that, and returns the genes, with any columns that describe the cells.
using OpenHeld = std::function<Matrix(const Origin&, const Vocabulary&, CellInput&)>;

/// Opens AnnData, 10x's HDF5, a Matrix Market folder, or a table. A matrix
/// that is not stored by cell is turned over in the folder `scratch`, in files with no name.
/// `held` may have sets and a chip. Throws InputError if a file is missing or unusable.
[[nodiscard]] CellInput load_cells(const InputOptions& input, Match match,
                                   std::span<const WantedColumn> wanted,
                                   const std::filesystem::path& scratch, unsigned threads,
                                   Notices& notices, HeldInputs held = {},
                                   const OpenHeld& open_held = {});

/// The cells at CellInput::address, on any rank. Null unless this rank sees the same file there.
[[nodiscard]] std::unique_ptr<RowSource> open_cells_at(const std::vector<std::uint8_t>& address);

}  // namespace permsea::io
