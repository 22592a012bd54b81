#include "io/text/tsv.hpp"

#include <charconv>
#include <cmath>

#include "io/text/nine_digits.hpp"

namespace permsea::io {
namespace {

bool is_formula(std::string_view name) {
  // A spreadsheet looks past spaces and an opening quote.
  const auto first = name.find_first_not_of(" \t\r\n\"");
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(name[first]) != std::string_view::npos;
}

}  // namespace

void Tsv::cell(std::string_view name) {
  if (formulas_ == Formulas::defuse && is_formula(name)) text_.push_back('\'');
  text_.append(name);
  for (auto letter = text_.end() - name.size(), end = text_.end(); letter != end; ++letter) {
    *letter = (*letter == '\t' || *letter == '\n' || *letter == '\r') ? ' ' : *letter;
  }
  text_.push_back('\t');
}

void Tsv::cell(double number) {
  Digits digits;
  verbatim(std::isnan(number) ? "NA" : nine_digits(number + 0.0, digits));  // 0 turns -0 into 0.
}

void Tsv::whole(std::uint64_t count) {
  Digits digits;
  verbatim({digits.data(), std::to_chars(digits.begin(), digits.end(), count).ptr});
}

}  // namespace permsea::io
