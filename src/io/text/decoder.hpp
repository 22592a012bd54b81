// Text in any encoding to UTF-8 with plain line ends.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace permsea::io {

/// The source is the encoding named, or else the one that a byte-order mark states, or else UTF-8
/// with Windows-1252 (a superset of Latin-1) for what is not valid as that. CR and CRLF become LF,
/// no-break spaces become spaces, and byte-order marks and zero-width spaces go.
class Decoder {
 public:
  /// `encoding` is a name that iconv knows, or empty. Messages begin with `origin`.
  Decoder(std::string encoding, std::string origin);

  /// Appends the text of `piece` to `text`. Pieces may be cut anywhere after the first four bytes,
  /// and an empty one marks the end. Throws InputError for an unknown encoding, or for bytes that
  /// do not fit one that was named or marked.
  void append(std::string_view piece, std::string& text);

  /// The encoding other than UTF-8 that was chosen for some of the text so far; else empty.
  [[nodiscard]] std::string_view chosen() const { return chosen_; }

 private:
  using Converter = std::shared_ptr<void>;

  [[nodiscard]] Converter open(const std::string& encoding) const;
  [[nodiscard]] std::string to_utf8(std::string_view piece);
  void append_plain(std::string_view utf8, std::string& text);

  std::string encoding_;
  std::string origin_;
  std::string_view chosen_;
  Converter source_;
  Converter windows_1252_;
  std::string unfinished_;  ///< The start of a character that the next piece completes.
  bool after_return_ = false;
};

}  // namespace permsea::io
