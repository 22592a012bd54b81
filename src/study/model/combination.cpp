#include "study/model/combination.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "permsea/error.hpp"
#include "study/model/formula.hpp"
#include "study/sheet_columns.hpp"

namespace permsea::study {
namespace {

constexpr std::size_t most_brackets = 50;
constexpr std::size_t most_listed = 30;

/// A weight for each coefficient, and then a constant.
using Linear = std::vector<double>;

bool is_constant(const Linear& value) {
  return std::all_of(value.begin(), value.end() - 1, [](double weight) { return weight == 0; });
}

Linear scaled(Linear value, double factor) {
  for (double& weight : value) weight *= factor;
  return value;
}

std::string without_backticks(std::string name) {
  std::erase(name, '`');
  return name;
}

class CombinationParser {
 public:
  CombinationParser(std::string_view text, const std::vector<std::string>& coefficients)
      : text_(text), rest_(text), coefficients_(coefficients) {}

  std::vector<double> parse() && {
    Linear value = sum();
    if (!rest_.empty()) refuse_next();
    if (!std::ranges::all_of(value, [](double weight) { return std::abs(weight) < 1e30; }))
      refuse("has a weight that is not finite");
    if (is_constant(value)) refuse("compares nothing");
    if (value.back() != 0) refuse("adds a constant, but the test is always against 0");
    value.pop_back();
    return value;
  }

 private:
  [[noreturn]] void refuse(const std::string& fault) const {
    throw InputError(
        fmt::format("`contrast` {} {}", quote_notation(text_), fault),
        fmt::format("Write column:A:B, a column of the design, or a sum of multiples of: {}.",
                    list_up_to(most_listed, coefficients_)));
  }

  [[noreturn]] void refuse_next() const {
    refuse(rest_.empty() ? "ends too soon"
                         : "names nothing in the design at " + quote_notation(rest_));
  }

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  /// The characters that `name` takes at the start of the rest, plain or in quotes; 0 if none.
  [[nodiscard]] std::size_t length_of(const std::string& name) const {
    if (rest_.starts_with(name) &&
        (rest_.size() == name.size() || !is_name_character(rest_[name.size()])))
      return name.size();
    const bool quoted =
        rest_.find_first_of("`'\"") == 0 && rest_.substr(1).starts_with(name + rest_[0]);
    return quoted ? name.size() + 2 : 0;
  }

  std::optional<std::size_t> take_coefficient() {
    take("");
    std::vector<std::size_t> lengths;
    lengths.reserve(coefficients_.size());
    for (const std::string& name : coefficients_)
      lengths.push_back(std::max(length_of(name), length_of(without_backticks(name))));
    const auto longest = std::ranges::max_element(lengths);
    if (*longest == 0) return std::nullopt;
    if (std::ranges::count(lengths, *longest) > 1) refuse("uses a name that two columns share");
    rest_.remove_prefix(*longest);
    return longest - lengths.begin();
  }

  Linear sum() {
    Linear total(coefficients_.size() + 1);
    bool minus = take("-");
    if (!minus) take("+");
    do {
      const Linear addend = product();
      for (std::size_t i = 0; i < total.size(); ++i) total[i] += minus ? -addend[i] : addend[i];
      minus = take("-");
    } while (minus || take("+"));
    return total;
  }

  Linear product() {
    Linear value = operand();
    for (bool divides = false; (divides = take("/")) || take("*");) {
      Linear other = operand();
      if (!divides && is_constant(value)) std::swap(value, other);
      if (!is_constant(other)) refuse("multiplies or divides by a coefficient");
      value = scaled(std::move(value), divides ? 1 / other.back() : other.back());
    }
    return value;
  }

  Linear operand() {
    Linear value(coefficients_.size() + 1);
    if (const auto coefficient = take_coefficient()) {
      value[*coefficient] = 1;
    } else if (take("(")) {
      if (++depth_ > most_brackets) refuse("has too many brackets");
      value = sum();
      if (!take(")")) refuse_next();
      --depth_;
    } else {
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), value.back());
      if (error != std::errc() || !std::isfinite(value.back())) refuse_next();
      rest_.remove_prefix(end - rest_.data());
    }
    return value;
  }

  std::string_view text_;
  std::string_view rest_;
  const std::vector<std::string>& coefficients_;
  std::size_t depth_ = 0;
};

}  // namespace

std::vector<double> parse_combination(std::string_view text,
                                      const std::vector<std::string>& coefficients) {
  return CombinationParser(text, coefficients).parse();
}

}  // namespace permsea::study
