// Digits that the page never shows would double its size.
#pragma once

#include <array>
#include <charconv>
#include <vector>

namespace permsea::report {

[[nodiscard]] inline double rounded(double value, int digits = 6) {
  std::array<char, 32> text;
  auto* const end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, digits - 1).ptr;
  std::from_chars(text.data(), end, value);
  return value;
}

[[nodiscard]] inline std::vector<double> rounded(std::vector<double> values, int digits = 6) {
  for (double& value : values) value = rounded(value, digits);
  return values;
}

}  // namespace permsea::report
