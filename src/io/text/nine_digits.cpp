#include "io/text/nine_digits.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>

namespace permsea::io {
namespace {

constexpr int precision = 9;

/// Those that a double holds exactly.
constexpr auto powers_of_ten = [] {
  std::array<double, 23> powers = {1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

/// Stands for whole * 10^(exponent - 8), where `whole` has nine digits.
struct Rounded {
  std::uint32_t whole;
  int exponent;
};

/// One multiplication brings nine digits before the point, and errs by less than 1e-7. Nothing if
/// that could decide the rounding, or if no exact power of ten serves.
std::optional<Rounded> rounded_quickly(double size) {
  if (!(size >= 1e-13 && size < 1e8)) return std::nullopt;
  const int binary_exponent = int(std::bit_cast<std::uint64_t>(size) >> 52) - 1023;
  int exponent = binary_exponent * 1233 >> 12;  // log10(2) is about 1233 / 4096
  if (size * powers_of_ten[precision - 1 - exponent] >= 1e9) ++exponent;
  const double scaled = size * powers_of_ten[precision - 1 - exponent];
  const auto below = std::uint32_t(scaled);
  const double fraction = scaled - below;
  if (below < 100'000'000 || below >= 999'999'999 || std::abs(fraction - 0.5) < 1e-6)
    return std::nullopt;
  return Rounded{below + (fraction > 0.5 ? 1 : 0), exponent};
}

/// Returns the end.
char* spell(Rounded number, char* to) {
  // Room to copy `precision` characters from any digit on, which is quicker than an exact count.
  std::array<char, std::size_t{2}* precision> digits = {};
  std::to_chars(digits.begin(), digits.end(), number.whole);
  int count = precision;
  while (digits[count - 1] == '0') --count;

  const bool is_scientific = number.exponent < -4;
  if (number.exponent < 0 && !is_scientific) {
    std::ranges::copy(std::string_view("0.000"), to);
    to += 1 - number.exponent;
    std::memcpy(to, digits.data(), precision);
    return to + count;
  }
  const int before_point = is_scientific ? 1 : number.exponent + 1;
  std::memcpy(to, digits.data(), precision);
  to[before_point] = '.';
  std::memcpy(to + before_point + 1, &digits[before_point], precision);
  to += count > before_point ? count + 1 : before_point;
  if (!is_scientific) return to;
  const std::array tail = {'e', '-', char('0' - number.exponent / 10),
                           char('0' - number.exponent % 10)};
  return std::ranges::copy(tail, to).out;
}

}  // namespace

std::string_view nine_digits(double number, Digits& digits) {
  char* const start = digits.data();
  if (const std::optional<Rounded> rounded = rounded_quickly(std::abs(number))) {
    *start = '-';
    return {start, spell(*rounded, start + (number < 0 ? 1 : 0))};
  }
  return {start,
          std::to_chars(start, digits.end(), number, std::chars_format::general, precision).ptr};
}

}  // namespace permsea::io
