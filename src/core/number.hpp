// One cell to a number. The locale plays no part.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace permsea {

struct Number {
  enum class Kind : std::uint8_t {
    plain,         ///< No decimal mark: 12, 1e-5, Inf.
    point,         ///< 1.5
    comma,         ///< 1,5 or 0,125: it can only be a decimal comma.
    unsure_comma,  ///< 1,250: read as a decimal comma, but it could mark thousands.
    missing,       ///< Empty, NA, NaN, #N/A and the like.
    text,
  };
  double value;  ///< NaN for `missing` and `text`.
  Kind kind;
};

[[nodiscard]] Number parse_number(std::string_view cell);

/// Reads a short decimal such as -12.345 at `at`, and moves `at` past it. Gives Kind::text for
/// anything else. This is the inner loop of loading a matrix: faster than parse_number(), and
/// equal to it, as one division of two exact doubles is correctly rounded.
[[nodiscard]] inline Number take_short_decimal(const char*& at, const char* end) {
  static constexpr std::array<double, 16> powers_of_ten = {
      1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  static constexpr std::array<double, 2> signs = {1, -1};  // A branch here would be unpredictable.
  std::uint64_t digits = 0;
  const auto take_digits = [&] {
    const char* const first = at;
    for (; at != end && *at >= '0' && *at <= '9'; ++at) digits = 10 * digits + (*at - '0');
    return static_cast<std::size_t>(at - first);
  };
  const std::size_t minus = at != end && *at == '-' ? 1 : 0;
  at += minus;
  const std::size_t whole = take_digits();
  const bool has_point = at != end && *at == '.';
  if (has_point) ++at;
  const std::size_t decimals = has_point ? take_digits() : 0;
  if (whole == 0 || whole + decimals >= powers_of_ten.size()) return {0, Number::Kind::text};
  return {signs[minus] * static_cast<std::int64_t>(digits) / powers_of_ten[decimals],
          has_point ? Number::Kind::point : Number::Kind::plain};
}

[[nodiscard]] inline bool is_number(Number::Kind kind) { return kind < Number::Kind::missing; }

/// A whole number from 0 up, in plain digits.
[[nodiscard]] std::optional<std::size_t> parse_count(std::string_view cell);

/// #N/A, #DIV/0! and their kin.
[[nodiscard]] bool is_spreadsheet_error(std::string_view cell);

}  // namespace permsea
