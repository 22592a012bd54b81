// Options as rows of a table, each bound to the member that it sets. The flags, the arguments of
// Python and R, the checks of ranges, a run's identity and its record are all made from such rows.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/results.hpp"
#include "permsea/arguments.hpp"

namespace permsea {

struct Option {
  using Texts = std::vector<std::string>;

  enum class Arity : std::uint8_t {
    toggle,  ///< "true" or "false". On the command line it has no value.
    one,
    repeated,  ///< One value each time that the flag is given.
    several,   ///< Any number of values each time.
  };
  /// What it has to do with a stored run.
  enum class Effect : std::uint8_t {
    none,
    verdicts,  ///< With another value, a run may go on from the stored counts.
    results,   ///< With another value, it is another analysis.
  };

  std::string name;  ///< That of its flag, without the dashes. It is stored, so it never changes.
  std::string value_name;
  std::string help;
  std::string heading;
  Arity arity = Arity::one;
  Effect effect = Effect::none;
  std::function<Texts()> get;             ///< Empty if it is not set.
  std::function<void(const Texts&)> set;  ///< Throws InputError for what it cannot take.

  // For the command line.
  Texts choices = {};
  std::string usual = {};  ///< What holds when it is not set, if one word says it.
  std::string alias = {};
  bool is_required = false;
  bool is_parted_by_commas = false;

  /// Its value as it is stored: one spelling for each.
  [[nodiscard]] std::string text() const;
};

/// The members that its rows are bound to must outlive it.
class OptionTable {
 public:
  using Texts = Option::Texts;

  /// For the rows that follow.
  void heading(std::string text, Option::Effect effect);

  // Each of these adds a row, and returns it.
  Option& text(const char* name, const char* value_name, std::string& value,
               const std::string& help);
  /// With `choices`, only those.
  Option& texts(const char* name, const char* value_name, Texts& values, const std::string& help,
                const Texts& choices = {});
  Option& word(const char* name, std::string& value, const Texts& choices, const std::string& help);
  /// A name that starts with "no-" turns `value` off.
  Option& toggle(const char* name, bool& value, const std::string& help);

  /// A whole number, as digits or in the form 2.5e9.
  template <class Value>
  Option& count(const char* name, Value& value, std::uint64_t least, std::uint64_t most,
                const std::string& help) {
    return bound(name, "N", value, help,
                 [=](const std::string& text) { return parse_count(name, text, least, most); });
  }

  template <class Value>
  Option& number(const char* name, const char* value_name, Value& value, double least, double most,
                 const std::string& help) {
    return bound(name, value_name, value, help,
                 [=](const std::string& text) { return parse_number(name, text, least, most); });
  }

  /// `names` spells the enumerators of Enum, and `value` is an Enum or an optional one.
  template <class Enum, class Value>
  Option& choice(const char* name, Value& value, std::span<const std::string_view> names,
                 const std::string& help) {
    const Texts choices(names.begin(), names.end());
    const auto get = [&value, choices] {
      const std::optional<Enum> chosen = value;
      return chosen ? Texts{choices[std::size_t(*chosen)]} : Texts();
    };
    Option& row = add(name, "KIND", help, get, [=, &value](const Texts& given) {
      value = Enum(parse_choice(name, only(name, given), choices));
    });
    row.choices = choices;
    return row;
  }

  /// Makes the last row count as not set while its member is 0.
  void zero_is_unset();

  [[nodiscard]] const std::deque<Option>& rows() const { return rows_; }
  /// Names may have underscores for dashes, and "refine" is the opposite of "no-refine". Throws
  /// InputError for an unknown name, or a value that is not allowed.
  void set(const Arguments& arguments) const;
  /// Throws InputError if a member that was set directly is not allowed.
  void check() const;
  /// Those that are set, as set() takes them.
  [[nodiscard]] Arguments arguments() const;

 private:
  static std::uint64_t parse_count(const char* name, const std::string& text, std::uint64_t least,
                                   std::uint64_t most);
  static double parse_number(const char* name, const std::string& text, double least, double most);
  static std::size_t parse_choice(const char* name, const std::string& text, const Texts& choices);
  static const std::string& only(const char* name, const Texts& given);

  static Texts spelled(double value);
  static Texts spelled(std::unsigned_integral auto value) { return {std::to_string(value)}; }
  template <class Number>
  static Texts spelled(const std::optional<Number>& value) {
    return value ? spelled(*value) : Texts();
  }

  template <class Value, class Parse>
  Option& bound(const char* name, const char* value_name, Value& value, const std::string& help,
                Parse parse) {
    return add(
        name, value_name, help, [&value] { return spelled(value); },
        [=, &value](const Texts& given) { value = parse(only(name, given)); });
  }

  Option& add(const char* name, const char* value_name, const std::string& help,
              std::function<Texts()> get, std::function<void(const Texts&)> set);

  std::deque<Option> rows_;
  std::string heading_ = "Options";
  Option::Effect effect_ = Option::Effect::none;
};

}  // namespace permsea
