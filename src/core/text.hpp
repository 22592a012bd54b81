// Small operations on text. The locale plays no part.
#pragma once

#include <charconv>
#include <string>
#include <string_view>

namespace permsea {

inline constexpr std::size_t npos = std::string_view::npos;

/// Whether all of `text` is one number in C's notation, which is then in `number`.
template <class Number>
[[nodiscard]] bool read_number(std::string_view text, Number& number) {
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end;
}

/// Of ASCII letters only.
[[nodiscard]] inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

[[nodiscard]] inline bool is_control(char c) { return static_cast<unsigned char>(c) < ' '; }

/// With each accented letter in one form (Unicode's NFC), as macOS and others differ in that.
[[nodiscard]] std::string composed(std::string_view text);

/// composed(), with spaces for control characters, as names go into tab-separated output.
[[nodiscard]] std::string printable(std::string_view text);

/// `text` with `fresh` in place of each `old`.
[[nodiscard]] std::string replaced(std::string text, std::string_view old, std::string_view fresh);

/// `text` in double quotes for a message, shortened if it is long.
[[nodiscard]] std::string quote(std::string_view text);

}  // namespace permsea
