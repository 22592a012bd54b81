#include "core/number.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "core/names.hpp"
#include "core/text.hpp"

namespace permsea {
namespace {

using Kind = Number::Kind;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t none = std::string_view::npos;

bool means_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 7> marks = {"", "na", "n/a", "<na>", "null", "none", "."};
  return std::ranges::find(marks, lower_case(cell)) != marks.end() || is_spreadsheet_error(cell);
}

/// Takes C's notation only.
Number parse_strictly(std::string_view cell) {
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  if (error == std::errc::invalid_argument || end != cell.data() + cell.size()) {
    return {not_a_number, Kind::text};
  }
  if (error == std::errc::result_out_of_range) {
    const bool tiny = cell.find("e-") != none || cell.find("E-") != none;
    if (!tiny) return {not_a_number, Kind::text};
    value = 0;  // A p-value such as 1e-400.
  }
  if (std::isnan(value)) return {not_a_number, Kind::missing};
  return {value, std::ranges::find(cell, '.') != cell.end() ? Kind::point : Kind::plain};
}

bool could_mark_thousands(std::string_view digits) {
  if (digits.starts_with('-')) digits.remove_prefix(1);
  const std::size_t comma = digits.find(',');
  return comma >= 1 && comma <= 3 && digits[0] != '0' && digits.size() == comma + 4 &&
         is_digits(digits.substr(comma + 1));
}

Number parse_loosely(std::string_view cell) {
  if (means_missing(cell)) return {not_a_number, Kind::missing};
  std::string plain(cell);
  if (plain.starts_with("−") || plain.starts_with("–")) plain.replace(0, 3, 1, '-');
  if (plain.starts_with('+') && !plain.starts_with("+-")) plain.erase(0, 1);
  const std::size_t comma = plain.find(',');
  if (comma == none) return parse_strictly(plain);
  const Kind kind = could_mark_thousands(plain) ? Kind::unsure_comma : Kind::comma;
  plain[comma] = '.';
  const Number number = parse_strictly(plain);
  return number.kind == Kind::point ? Number{number.value, kind} : number;
}

}  // namespace

Number parse_number(std::string_view cell) {
  const Number number = parse_strictly(cell);
  return number.kind == Kind::text ? parse_loosely(cell) : number;
}

std::optional<std::size_t> parse_count(std::string_view cell) {
  if (!is_digits(cell)) return std::nullopt;
  std::size_t count = std::numeric_limits<std::size_t>::max();  // Stays if the number is larger.
  std::from_chars(cell.data(), cell.data() + cell.size(), count);
  return count;
}

bool is_spreadsheet_error(std::string_view cell) {
  constexpr std::array<std::string_view, 8> errors = {"#N/A",  "#NV",   "#DIV/0!", "#VALUE!",
                                                      "#NUM!", "#REF!", "#NAME?",  "#NULL!"};
  return std::ranges::find(errors, cell) != errors.end();
}

}  // namespace permsea
