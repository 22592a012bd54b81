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
#include "io/text/vocabulary.hpp"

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
  std::size_t least_cells = 0;        ///< A row may lack cells of text at its end, but no others.
  const Vocabulary* known = nullptr;  ///< If set, it tells rows that were commented out.

  /// The first column whose heading is one of `plain`, as heading_is() compares them.
  [[nodiscard]] std::optional<std::size_t> find(
      std::initializer_list<std::string_view> plain) const;
  /// Its heading, or "column3" if it has none.
  [[nodiscard]] std::string name_of(std::size_t column) const;
  [[nodiscard]] std::string names_of(const Indices& chosen) const;
  /// name_of(), as a function.
  [[nodiscard]] std::function<std::string(std::size_t)> namer() const {
    return [this](std::size_t column) { return name_of(column); };
  }
};

enum class Header : std::uint8_t {
  detect,      ///< The first row is one if it has words where the rows below have numbers.
  always,      ///< The first row below any titles.
  first_line,  ///< The very next row: there are no titles.
};

/// Leaves `file` just below the header, and notes the title rows that it skipped.
/// Throws InputError if there is no row of data.
[[nodiscard]] Layout read_layout(TextFile& file, char delimiter, Header header);

/// Splits a row of the table. Throws InputError if it has too few or too many cells.
void split_row(const TextFile& file, const Layout& layout, const Line& line, Cells& cells);

/// True for the usual headings of a column of sample names, and of one that names ranked lists.
[[nodiscard]] bool is_sample_heading(std::string_view heading);
[[nodiscard]] bool is_list_heading(std::string_view heading);

}  // namespace permsea::io
