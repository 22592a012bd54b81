// Text in any common encoding to UTF-8 with plain line ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace permsea::io {

/// Takes UTF-16 of either byte order, with or without a mark, and UTF-8 in which any invalid byte
/// is Windows-1252 (a superset of Latin-1). CR and CRLF become LF, no-break spaces become spaces,
/// and byte-order marks and zero-width spaces go. Pieces may be cut anywhere after the first four
/// bytes.
class Decoder {
 public:
  /// Appends the text of `piece` to `text`. An empty piece marks the end of the input.
  void append(std::string_view piece, std::string& text);

 private:
  enum class Encoding : std::uint8_t { unknown, utf8, utf16_little, utf16_big };

  // Each returns how many bytes it used: all, but for a character that the next piece completes.
  std::size_t append_utf8(std::string_view bytes, bool last, std::string& text);
  std::size_t append_utf16(std::string_view bytes, bool last, std::string& text);
  void put(char32_t character, std::string& text);

  Encoding encoding_ = Encoding::unknown;
  std::string unfinished_;
  bool after_return_ = false;
};

}  // namespace permsea::io
