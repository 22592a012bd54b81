// One cell to a number. The locale plays no part.
#pragma once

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

[[nodiscard]] inline bool is_number(Number::Kind kind) { return kind < Number::Kind::missing; }

/// A whole number from 0 up, in plain digits.
[[nodiscard]] std::optional<std::size_t> parse_count(std::string_view cell);

/// #N/A, #DIV/0! and their kin.
[[nodiscard]] bool is_spreadsheet_error(std::string_view cell);

}  // namespace permsea
