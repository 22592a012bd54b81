// Finds a table in a text file: its delimiter, title rows, header, and what each column holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/cells.hpp"
#include "io/text/text_file.hpp"

namespace permsea::io {

struct Column {
  enum class Holds : std::uint8_t { nothing, text, row_numbers, numbers };

  std::string heading;
  std::vector<std::string> sample;  ///< Its cells in the first rows.
  Holds holds = Holds::nothing;     ///< Judged by most of `sample`.
};

struct Layout {
  char delimiter = '\t';
  bool has_header = false;
  std::vector<Column> columns;
  std::size_t least_cells = 0;  ///< A row may lack cells of text at its end, but no others.

  /// The first column whose heading is one of `plain`, as heading_is() compares them.
  [[nodiscard]] std::optional<std::size_t> find(
      std::initializer_list<std::string_view> plain) const;
  /// Its heading, or "column3" if it has none.
  [[nodiscard]] std::string name_of(std::size_t column) const;
  [[nodiscard]] std::string names_of(const std::vector<std::size_t>& chosen) const;
};

enum class Header : std::uint8_t {
  detect,      ///< The first row is one if it has words where the rows below have numbers.
  always,      ///< The first row below any titles.
  first_line,  ///< The very next row: there are no titles.
};

/// Leaves `file` at the first row of data, and notes the title rows that it skipped.
/// Throws InputError if there is no such row.
[[nodiscard]] Layout read_layout(TextFile& file, char delimiter, Header header);

/// Splits a row of the table. Throws InputError if it has too few or too many cells.
void split_row(const TextFile& file, const Layout& layout, const Line& line, Cells& cells);

/// The column that `flag` names by its heading, or else by its position from 1.
/// Throws InputError, listing the headings, if there is none.
[[nodiscard]] std::size_t named_column(const TextFile& file, const Layout& layout,
                                       const std::string& name, const std::string& flag);

/// How to find the column of genes.
struct GeneColumn {
  std::string name;  ///< --id-column
  /// Whether the sets (or the chip) hold an identifier. May be empty.
  std::function<bool(std::string_view)> is_known;
};

/// Throws InputError if no column can hold genes.
[[nodiscard]] std::size_t gene_column(const TextFile& file, const Layout& layout,
                                      const GeneColumn& wanted);

/// Throws InputError if `ids`, from a column that was not asked for by name, are the row numbers of
/// a table that has since been sorted. They would pass for Entrez ids.
void refuse_row_numbers(const TextFile& file, const std::vector<std::string>& ids,
                        const GeneColumn& wanted);

/// The columns of numbers, but for `genes` and for annotation such as Entrez ids and lengths.
[[nodiscard]] std::vector<std::size_t> value_columns(const Layout& layout, std::size_t genes);

/// Notes the columns that hold something, but are neither `genes` nor in `values` (ascending).
void note_unused(const TextFile& file, const Layout& layout, std::size_t genes,
                 const std::vector<std::size_t>& values);

}  // namespace permsea::io
