// A line to its cells, whatever parts them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/text_file.hpp"

namespace permsea::io {

/// As a delimiter, this stands for any run of spaces and tabs.
inline constexpr char blanks = ' ';

/// The cells of one line, trimmed and unquoted, with NA for the words of --missing. They last as
/// long as the line, or until split().
class Cells {
 public:
  Cells(const TextFile& file, char delimiter) : file_(file), delimiter_(delimiter) {}

  /// Throws InputError past the limit on cells.
  void split(const Line& line) { split_first(line, std::string_view::npos); }
  /// Splits off `count` cells, and returns the text after their last delimiter, if there is any.
  std::string_view split_first(const Line& line, std::size_t count);

  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  /// The size without the empty cells at the end.
  [[nodiscard]] std::size_t used() const;
  /// Empty past the end.
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    return index < cells_.size() ? cells_[index] : std::string_view();
  }
  /// Copies of the used cells.
  [[nodiscard]] std::vector<std::string> strings() const;

 private:
  std::size_t take_quoted(std::string_view text, std::size_t open);

  const TextFile& file_;
  char delimiter_;
  std::vector<std::string_view> cells_;
  std::string unescaped_;
};

/// Tab, semicolon, comma or `blanks`, judged by the next lines of `file`. Tab for a single column.
/// Skips Excel's "sep=;" line.
[[nodiscard]] char detect_delimiter(TextFile& file);

/// True unless the line starts with #, closes a table, or has only empty cells.
[[nodiscard]] bool has_content(const Line& line);

/// Whether `line` is the one with which GEO ends a table.
[[nodiscard]] bool closes_table(const Line& line);

/// Whether a cell that starts with # could be a name, such as "#12", rather than open a comment.
[[nodiscard]] bool could_be_name(std::string_view cell);

/// Warns of `rows` that start with # but look like the rest, and were read `as_data` or not.
void warn_of_hash_rows(const Origin& file, const std::vector<std::string>& rows, bool as_data);

/// Up to `most` of the next lines of `file` that have content, without skipping them.
[[nodiscard]] std::vector<Line> content_ahead(TextFile& file, std::size_t most);

/// Skips every line before line `number`, which must be among those that peek() gives.
void skip_to(TextFile& file, std::size_t number);

/// Where the quote at `open` is closed, passing over doubled quotes; npos if nowhere.
[[nodiscard]] std::size_t closing_quote(std::string_view text, std::size_t open);

}  // namespace permsea::io
