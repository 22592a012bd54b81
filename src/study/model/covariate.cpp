#include "study/model/covariate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "core/names.hpp"
#include "core/number.hpp"
#include "core/text.hpp"

namespace permsea::study {
namespace {

using Names = std::vector<std::string>;

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

bool is_blank(const std::string& cell) {
  return is_missing_name(cell) || is_spreadsheet_error(cell);
}

/// Unicode's default order, for ASCII: signs, digits, then letters whatever their case, which only
/// breaks ties, with lower case first.
bool collates_before(const std::string& a, const std::string& b) {
  const auto weight = [](char c) {
    constexpr std::string_view signs = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    return std::min(signs.find(c), signs.size() + static_cast<unsigned char>(c));
  };
  const std::string lower_a = lower_case(a);
  const std::string lower_b = lower_case(b);
  if (lower_a == lower_b) return a > b;
  return std::ranges::lexicographical_compare(lower_a, lower_b, {}, weight, weight);
}

Names ordered_levels(const SheetColumn& column) {
  std::set<std::string> distinct(column.cells.begin(), column.cells.end());
  std::erase_if(distinct, is_blank);
  Names levels(distinct.begin(), distinct.end());
  std::ranges::sort(levels, collates_before);
  const auto number = [](const std::string& level) { return parse_number(level).value; };
  if (std::ranges::none_of(levels, [&](const auto& level) { return std::isnan(number(level)); }))
    std::ranges::stable_sort(levels, {}, number);
  const Names& stated = column.classes.empty() ? column.categories : column.classes;
  std::ranges::stable_sort(levels, {}, [&](const std::string& level) {
    return std::ranges::find(stated, level) - stated.begin();
  });
  return levels;
}

std::vector<double> numbers_of(const SheetColumn& column, const Names& samples,
                               const std::string& origin) {
  const bool commas_proven = std::ranges::any_of(column.cells, [](const std::string& cell) {
    return parse_number(cell).kind == Number::Kind::comma;
  });
  std::vector<double> values;
  for (const std::string& cell : column.cells) {
    const Number number = parse_number(cell);
    if (number.kind != Number::Kind::missing &&
        (!(std::abs(number.value) < 1e30) ||
         (number.kind == Number::Kind::unsure_comma && !commas_proven))) {
      throw InputError(
          fmt::format("{}: {} {} of sample {} is not a plain, finite number", origin, column.name,
                      quote(cell), samples[values.size()]),
          fmt::format("Correct it, or write NA to leave the sample out. If the column holds "
                      "labels, write factor({}) in the `design`.",
                      column.name));
    }
    values.push_back(number.value);
  }
  return values;
}

bool holds_numbers(const SheetColumn& column, const Names& levels) {
  if (column.holds != SheetColumn::Holds::unknown)
    return column.holds == SheetColumn::Holds::numbers;
  std::size_t numbers = 0;
  std::size_t words = 0;
  for (const std::string& level : levels) {
    const Number::Kind kind = parse_number(level).kind;
    numbers += is_number(kind) ? 1 : 0;
    // "none" beside a few doses is a level, where it would be a gap beside many measurements.
    words += kind == Number::Kind::text || lower_case(level) == "none" ? 1 : 0;
  }
  return numbers > 3 * words;
}

/// Three or more whole numbers that repeat, and either count up from 0 or 1 or have a telling name.
bool looks_like_labels(const Covariate& covariate) {
  std::set<double> distinct;
  std::size_t count = 0;
  for (const double value : covariate.values) {
    if (std::isnan(value)) continue;
    if (value != std::floor(value)) return false;
    distinct.insert(value);
    ++count;
  }
  if (distinct.size() < 3 || 3 * distinct.size() > 2 * count) return false;
  const double first = *distinct.begin();
  if ((first == 0 || first == 1) && *distinct.rbegin() - first + 1 == double(distinct.size()))
    return true;
  const std::string name = lower_case(covariate.column);
  for (const char* word : {"donor", "patient", "subject", "individual", "animal", "mouse", "pair",
                           "batch", "block", "lane", "plate", "replicate", "group", "cluster"}) {
    if (name.find(word) != std::string::npos) return true;
  }
  return name == "id" || name.ends_with("_id");
}

}  // namespace

Covariate Covariate::restricted_to(std::span<const std::uint32_t> samples) const {
  Covariate part = {column, label, {}, {}};
  for (const std::uint32_t sample : samples) part.values.push_back(values[sample]);
  if (!is_factor()) return part;
  std::map<double, double> renumbered;
  for (const double level : part.values) renumbered[level] = 0;
  for (auto& [level, number] : renumbered) {
    number = double(part.levels.size());
    part.levels.push_back(levels[static_cast<std::size_t>(level)]);
  }
  for (double& level : part.values) level = renumbered[level];
  return part;
}

std::string list_columns(const Sheet& sheet) {
  constexpr std::size_t most = 30;
  std::string text;
  for (std::size_t i = 0; i < std::min(sheet.columns.size(), most); ++i)
    text += (i == 0 ? "" : ", ") + sheet.columns[i].name;
  return sheet.columns.size() > most ? text + ", ..." : text;
}

const SheetColumn& find_column(const Sheet& sheet, const std::string& name, const char* option) {
  if (sheet.columns.empty()) {
    throw InputError(fmt::format("{} names {}, but nothing describes the samples", option, name),
                     "Give a sample sheet as `samples`.");
  }
  const auto column = std::ranges::find(sheet.columns, name, &SheetColumn::name);
  if (column != sheet.columns.end()) return *column;
  throw InputError(
      fmt::format("{}: there is no column {}, which {} names", sheet.origin, quote(name), option),
      fmt::format("Choose from: {}.", list_columns(sheet)));
}

Covariate read_covariate(const Variable& variable, const SheetColumn& column, const Names& samples,
                         const std::string& origin) {
  Covariate covariate = {column.name, variable.label, ordered_levels(column), {}};
  if (covariate.levels.empty()) {
    throw InputError(fmt::format("{}: no sample has a value of {}", origin, column.name),
                     "Fill the column in, or do without it.");
  }
  if (!variable.as_factor && holds_numbers(column, covariate.levels)) {
    covariate.levels.clear();
    covariate.values = numbers_of(column, samples, origin);
    return covariate;
  }
  NameIndex levels;
  for (const std::string& level : covariate.levels) levels.add(level);
  for (const std::string& cell : column.cells) {
    const auto level = levels.find(cell);
    covariate.values.push_back(level ? *level : missing);
  }
  return covariate;
}

void warn_of_doubts(const Covariate& covariate, const std::string& origin, Notices& notices) {
  if (!covariate.is_factor() && looks_like_labels(covariate)) {
    notices.warn("numbers-as-labels", origin,
                 fmt::format("{} is fitted as a number, with one slope; if its values are only "
                             "labels, write factor({}) in the `design`",
                             covariate.column, covariate.label));
  }
  std::map<std::string, std::string> spellings;
  for (const std::string& level : covariate.levels) {
    const Number number = parse_number(level);
    const std::string key = is_number(number.kind)
                                ? fmt::format("{}", number.value)
                                : lower_case(level.substr(0, level.find_last_not_of(".,") + 1));
    if (const auto [first, is_new] = spellings.emplace(key, level); !is_new) {
      notices.warn("class-spelling", origin,
                   fmt::format("{} and {} are different levels of {}; check their spelling",
                               quote(first->second), quote(level), covariate.column));
      return;
    }
    if (number.kind == Number::Kind::missing && key != "none") {
      notices.warn("class-spelling", origin,
                   fmt::format("{} is a level of {}; if it marks a missing value, write NA",
                               quote(level), covariate.column));
    }
  }
}

}  // namespace permsea::study
