// Where each cell is drawn: on a UMAP or the like, or at its place in a tissue.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/anndata/cell_table.hpp"
#include "io/arrays/array_file.hpp"

namespace permsea::io {

struct Embedding {
  std::string name;
  std::function<std::vector<float>(RowRange)> places;  ///< [cell][2]; NaN if not known.
};

/// The arrays in obsm that have two numbers or more for each of the `cells`. `file` must outlive
/// them.
[[nodiscard]] std::vector<Embedding> embeddings_in(const ArrayFile& file, std::size_t cells);

/// That which InputOptions::embedding names, or else a usual one if it is `offered`. column(name)
/// gives one that describes the cells. Throws InputError if a name or a number is wrong.
[[nodiscard]] std::optional<Embedding> choose_embedding(
    const std::vector<Embedding>& offered,
    const std::function<CellTexts(const std::string&)>& column, const Origin& origin);

}  // namespace permsea::io
