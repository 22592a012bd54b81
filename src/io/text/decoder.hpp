// Text in any encoding to UTF-8 with plain line ends.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace permsea::io {

/// iconv decodes all of a file in one encoding: that which is named, or that of a byte-order mark,
/// or UTF-8 if the first character beyond ASCII is that, or else Windows-1252. CR and CRLF become
/// LF, no-break spaces become spaces, and byte-order marks and zero-width spaces go.
class Decoder {
 public:
  /// `encoding` is a name that iconv knows, or empty. Messages begin with `origin`.
  Decoder(std::string encoding, std::string origin);

  /// Appends the text of `piece` to `text`. Pieces may be cut anywhere after the first four bytes,
  /// and an empty one marks the end. Throws InputError for an unknown encoding, or for bytes that
  /// do not fit it.
  void append(std::string_view piece, std::string& text);

  /// The encoding other than UTF-8 that was chosen so far; else empty.
  [[nodiscard]] std::string_view chosen() const { return chosen_; }

 private:
  using Converter = std::shared_ptr<void>;

  [[nodiscard]] Converter open(const std::string& encoding) const;
  [[nodiscard]] std::string to_utf8(std::string_view piece);
  [[nodiscard]] bool has_utf8(std::string_view bytes) const;
  void append_plain(std::string_view utf8, std::string& text);

  std::string encoding_;
  std::string origin_;
  std::string_view chosen_;
  Converter source_;
  std::string unfinished_;  ///< The start of a character that the next piece completes.
  bool after_return_ = false;
};

}  // namespace permsea::io
