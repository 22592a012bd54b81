#include "options/option_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "permsea/error.hpp"

namespace permsea {
namespace {

using Texts = Option::Texts;

/// Messages name an option with underscores, which the command line respells.
[[noreturn]] void refuse(std::string name, const std::string& text, const std::string& remedy) {
  std::ranges::replace(name, '-', '_');
  throw InputError(fmt::format("`{}={}` is not allowed", name, printable(text)), remedy);
}

Texts unless_empty(const std::string& value) { return value.empty() ? Texts() : Texts{value}; }

}  // namespace

std::string Option::text() const { return fmt::format("{}", fmt::join(get(), ", ")); }

std::uint64_t OptionTable::parse_count(const char* name, const std::string& text,
                                       std::uint64_t least, std::uint64_t most) {
  std::uint64_t count = 0;
  double number = 0;
  bool whole = read_number(text, count);
  if (!whole && read_number(text, number) && number >= 0 && number < 1.8e19 &&
      number == std::floor(number)) {
    whole = true;
    count = std::uint64_t(number);
  }
  if (!whole || count < least || count > most)
    refuse(name, text, fmt::format("Give a whole number from {} to {}.", least, most));
  return count;
}

double OptionTable::parse_number(const char* name, const std::string& text, double least,
                                 double most) {
  double number = 0;
  if (!read_number(text, number) || !(number >= least && number <= most))
    refuse(name, text, fmt::format("Give a number from {:g} to {:g}.", least, most));
  return number + 0.0;
}

std::size_t OptionTable::parse_choice(const char* name, const std::string& text,
                                      const Texts& choices) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end())
    refuse(name, text, fmt::format("Choose from: {}.", fmt::join(choices, ", ")));
  return found - choices.begin();
}

const std::string& OptionTable::only(const char* name, const Texts& given) {
  if (given.size() != 1) refuse(name, fmt::format("{}", fmt::join(given, ", ")), "Give one value.");
  return given.front();
}

Texts OptionTable::spelled(double value) { return {fmt::format("{}", value)}; }

void OptionTable::heading(std::string text, Option::Effect effect) {
  heading_ = std::move(text);
  effect_ = effect;
}

Option& OptionTable::add(const char* name, const char* value_name, const std::string& help,
                         std::function<Texts()> get, std::function<void(const Texts&)> set) {
  return rows_.emplace_back(Option{name, value_name, help, heading_, Option::Arity::one, effect_,
                                   std::move(get), std::move(set)});
}

Option& OptionTable::text(const char* name, const char* value_name, std::string& value,
                          const std::string& help) {
  return add(
      name, value_name, help, [&value] { return unless_empty(value); },
      [name, &value](const Texts& given) { value = only(name, given); });
}

Option& OptionTable::texts(const char* name, const char* value_name, Texts& values,
                           const std::string& help, const Texts& choices) {
  const auto set = [=, &values](const Texts& given) {
    for (const std::string& text : choices.empty() ? Texts() : given)
      parse_choice(name, text, choices);
    values = given;
  };
  Option& row = add(
      name, value_name, help, [&values] { return values; }, set);
  row.arity = Option::Arity::repeated;
  row.choices = choices;
  return row;
}

Option& OptionTable::word(const char* name, std::string& value, const Texts& choices,
                          const std::string& help) {
  Option& row = text(name, "KIND", value, help);
  row.set = [=, &value](const Texts& given) {
    value = choices[parse_choice(name, only(name, given), choices)];
  };
  row.choices = choices;
  return row;
}

Option& OptionTable::toggle(const char* name, bool& value, const std::string& help) {
  const bool when_given = !std::string_view(name).starts_with("no-");
  const Texts words = {"false", "true"};
  Option& row = add(
      name, "", help, [=, &value] { return Texts{words[value == when_given ? 1 : 0]}; },
      [=, &value](const Texts& given) {
        value = (parse_choice(name, only(name, given), words) == 1) == when_given;
      });
  row.arity = Option::Arity::toggle;
  return row;
}

void OptionTable::zero_is_unset() {
  Option& row = rows_.back();
  row.get = [get = row.get] { return get() == Texts{"0"} ? Texts() : get(); };
}

void OptionTable::set(const Arguments& arguments) const {
  for (const auto& [given_name, values] : arguments) {
    std::string name = given_name;
    std::ranges::replace(name, '_', '-');
    if (const auto row = std::ranges::find(rows_, name, &Option::name); row != rows_.end()) {
      row->set(values);
      continue;
    }
    const auto opposite = std::ranges::find(rows_, "no-" + name, &Option::name);
    if (opposite == rows_.end()) {
      throw InputError(fmt::format("`{}` is no option of this analysis", printable(given_name)),
                       "Check its spelling, or leave it out.");
    }
    const char* const word = given_name.c_str();
    opposite->set(
        {parse_choice(word, only(word, values), {"false", "true"}) == 1 ? "false" : "true"});
  }
}

void OptionTable::check() const { set(arguments()); }

Arguments OptionTable::arguments() const {
  Arguments all;
  for (const Option& row : rows_) {
    if (Texts values = row.get(); !values.empty()) all.emplace_back(row.name, std::move(values));
  }
  return all;
}

}  // namespace permsea
