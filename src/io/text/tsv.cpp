#include "io/text/tsv.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/text.hpp"

namespace permsea::io {
namespace {

bool is_formula(std::string_view name) {
  // A spreadsheet looks past spaces and an opening quote.
  const auto first = name.find_first_not_of(" \t\r\n\"");
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(name[first]) != std::string_view::npos;
}

void append_number(std::string& text, auto... number_and_format) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number_and_format...).ptr);
  text.push_back('\t');
}

}  // namespace

void Tsv::cell(std::string_view name) {
  const bool has_quote = name.find('"') != std::string_view::npos;
  if (has_quote) text_.push_back('"');
  if (formulas_ == Formulas::defuse && is_formula(name)) text_.push_back('\'');
  if (has_quote || std::ranges::any_of(name, is_control)) {
    for (const char c : name)
      text_.append(c == '"' ? 2 : 1, c == '\t' || c == '\n' || c == '\r' ? ' ' : c);
  } else {
    text_.append(name);
  }
  if (has_quote) text_.push_back('"');
  text_.push_back('\t');
}

void Tsv::cell(double number) {
  if (std::isnan(number)) {
    text_.append("NA\t");
  } else {
    append_number(text_, number + 0.0, std::chars_format::general, 9);  // Adding 0 turns -0 into 0.
  }
}

void Tsv::whole(std::uint64_t count) { append_number(text_, count); }

}  // namespace permsea::io
