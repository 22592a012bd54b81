#include "app/numbers.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/error.hpp"

namespace permsea::app {
namespace {

template <class Number>
bool read(const std::string& text, Number& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

[[noreturn]] void refuse(const std::string& flag, const std::string& text,
                         const std::string& wanted) {
  throw InputError(fmt::format("{}: \"{}\" is not allowed", flag, text),
                   fmt::format("Give {}.", wanted));
}

}  // namespace

std::uint64_t parse_count(const std::string& flag, const std::string& text, std::uint64_t least,
                          std::uint64_t most) {
  std::uint64_t count = 0;
  double number = 0;
  bool whole = read(text, count);
  if (!whole && read(text, number) && number >= 0 && number < 1.8e19 &&
      number == std::floor(number)) {
    whole = true;
    count = std::uint64_t(number);
  }
  if (!whole || count < least || count > most)
    refuse(flag, text, fmt::format("a whole number from {} to {}", least, most));
  return count;
}

double parse_number(const std::string& flag, const std::string& text, double least, double most) {
  double number = 0;
  if (!read(text, number) || !(number >= least && number <= most)) {
    refuse(flag, text, fmt::format("a number from {:g} to {:g}", least, most));
  }
  return number + 0.0;
}

std::size_t parse_choice(const std::string& flag, const std::string& text,
                         std::span<const std::string_view> names) {
  const auto found = std::find(names.begin(), names.end(), text);
  if (found == names.end()) refuse(flag, text, fmt::format("one of {}", fmt::join(names, ", ")));
  return found - names.begin();
}

}  // namespace permsea::app
