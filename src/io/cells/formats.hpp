// The formats of single cells. Each reader fills a CellInput, and returns the names of the
// features.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/cells/cell_input.hpp"

namespace permsea::io {

struct CellRequest {
  const InputOptions& input;
  const Vocabulary& wanted;  ///< The identifiers of the sets, or of the chip.
  const std::filesystem::path& scratch;
  Notices& notices;
};

/// What 10x's formats say of each feature. Either of the last two may be empty.
struct Features {
  Names ids;
  Names symbols;
  Names types;
};

/// Chooses between ids and symbols, and passes over antibodies, guides and peaks.
[[nodiscard]] Names name_features(Features features, const CellRequest& request, CellInput& cells);

/// One or more AnnData, or Cell Ranger's format of version 2 or 3. The first has `columns`.
[[nodiscard]] Names open_hdf5_cells(const CellRequest& request,
                                    std::function<std::vector<CellColumn>()>& columns,
                                    CellInput& cells);

/// Whether `path` is a folder, or is named as the matrix in one is.
[[nodiscard]] bool is_matrix_market(const std::string& path);

/// matrix.mtx, with features.tsv or genes.tsv and barcodes.tsv beside it.
[[nodiscard]] Names open_matrix_market(const CellRequest& request, CellInput& cells);

}  // namespace permsea::io
