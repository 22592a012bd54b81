// The rows of a table to columns of names and a block of numbers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/text/layout.hpp"
#include "io/text/text_file.hpp"
#include "permsea/error.hpp"

namespace permsea::io {

class TurnedTable;

struct Table {
  std::size_t rows = 0;
  Indices numbers;                              ///< Where the number columns are in the layout.
  std::vector<std::vector<std::string>> texts;  ///< [text column][row]
  std::vector<double> values;                   ///< [row][number column]; NaN if missing.
  /// For each number column, why it cannot be used: a malformed number, or doubtful commas.
  std::vector<std::optional<InputError>> flaws;

  bool is_closed = false;  ///< By the line with which GEO ends a table.

  /// The place among `numbers` of a column of the layout.
  [[nodiscard]] std::size_t index_of(std::size_t column) const {
    return std::ranges::find(numbers, column) - numbers.begin();
  }
  /// Of a column of the layout that is among `numbers`. Throws InputError if one is malformed.
  [[nodiscard]] std::vector<double> values_of(std::size_t column) const;
};

/// Reads the rest of `file`, keeping the columns listed. Messages name a row by its first text
/// column, so there must be one. Throws InputError for a row of the wrong width, or past a limit.
/// With a `store`, the numbers go there, and Table::values keeps only their first column.
[[nodiscard]] Table read_table(TextFile& file, const Layout& layout, const Indices& text_columns,
                               const Indices& number_columns, unsigned threads,
                               TurnedTable* store = nullptr);

}  // namespace permsea::io
