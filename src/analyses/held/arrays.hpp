// A caller's arrays, read where they lie, whatever their type of number and their strides.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/anndata/cell_table.hpp"
#include "permsea/inputs.hpp"

namespace permsea::analyses {

/// Fills `into` with the numbers at `first`, `first + step` and so on.
void read_numbers(const held::Array& array, std::int64_t first, std::int64_t step,
                  std::span<double> into);

/// Rows [first, first + count) of the first column.
[[nodiscard]] std::vector<double> part_of(const held::Array& array, std::size_t first,
                                          std::size_t count);

/// As [row][2].
[[nodiscard]] std::vector<float> first_two_columns(const held::Array& array, io::RowRange rows);

/// Throws InputError unless `sound`.
void require_sound_sparse(bool sound);

/// Gives `visit` every entry that is not zero, with its row as the gene and its column as the cell,
/// and a row's entries in the order that they are stored in. Throws InputError if a sparse matrix
/// is malformed.
void scan(const held::Matrix& matrix, const io::CellTable::Visit& visit);

/// As the column's cells would be read from an .h5ad file.
[[nodiscard]] std::vector<std::string> cells_of(const held::Column& column, io::RowRange rows);
/// With a header, and tabs between the cells. Each number gives back the same bits.
[[nodiscard]] std::string text_of(const held::Frame& frame);
[[nodiscard]] SheetColumn sheet_column(const held::Column& column);
[[nodiscard]] io::CellColumn cell_column(const held::Column& column);

}  // namespace permsea::analyses
