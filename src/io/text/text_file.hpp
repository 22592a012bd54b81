// The one text reader under every format: bytes to numbered lines, a few megabytes at a time.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.hpp"
#include "io/text/byte_stream.hpp"
#include "io/text/decoder.hpp"
#include "io/text/origin.hpp"

namespace permsea::io {

struct Line {
  std::string_view text;  ///< UTF-8, without its line end.
  std::size_t number = 0;
};

/// Lines of nothing but white space are passed over. A quoted cell may hold line breaks.
class TextFile : public Origin {
 public:
  /// `role` is the flag that names the file, without its dashes.
  /// The arguments must outlive this. Throws InputError if the file is empty or not text.
  TextFile(ByteStream& bytes, const InputOptions& options, Notices& notices,
           std::string_view role = {});

  /// The lines that are in memory and not yet skipped; empty only at the end. They stay valid until
  /// a call that follows the skipping of them all. The first call gives enough to tell the format.
  [[nodiscard]] std::span<const Line> peek();
  /// Requires count <= peek().size().
  void skip(std::size_t count) { next_ += count; }

  /// Calls visit(line) for each line that is left.
  template <typename Visit>
  void for_each_line(Visit visit) {
    for (auto lines = peek(); !lines.empty(); lines = peek()) {
      for (const Line& line : lines) visit(line);
      skip(lines.size());
    }
  }

  [[nodiscard]] std::size_t known_size() const { return bytes_.known_size(); }
  /// The name of the sheet that is read, if the file is a workbook; else empty.
  [[nodiscard]] const std::string& sheet() const { return sheet_; }

  [[nodiscard]] bool is_frame() const { return bytes_.is_frame; }

 private:
  void refill();
  void cut_lines();

  ByteStream& bytes_;
  std::string sheet_;
  Decoder decoder_;
  std::string text_;
  std::vector<Line> lines_;
  std::size_t next_ = 0;        ///< Into lines_.
  std::size_t cut_bytes_ = 0;   ///< The part of text_ that lines_ covers,
  std::size_t cut_lines_ = 0;   ///< and the line ends in it.
  std::size_t lines_gone_ = 0;  ///< Line ends before text_.
  bool ended_ = false;
  bool noted_breaks_ = false;
  bool noted_encoding_ = false;
};

}  // namespace permsea::io
