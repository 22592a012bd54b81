#include "cli/numbers.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "permsea/error.hpp"

namespace permsea::cli {
namespace {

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
  bool whole = read_number(text, count);
  if (!whole && read_number(text, number) && number >= 0 && number < 1.8e19 &&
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
  if (!read_number(text, number) || !(number >= least && number <= most)) {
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

}  // namespace permsea::cli
