#include "study/model/covariate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string_view>

#include "core/names.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "study/sheet_columns.hpp"

namespace permsea::study {
namespace {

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
  std::erase_if(distinct, is_unlabelled);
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

/// Whether a word of `name`, as in "mouse_id" or "litterNo", begins with one of `stems`.
bool has_word(const std::string& name, std::initializer_list<std::string_view> stems) {
  const std::string lower = lower_case(name);
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (at > 0 && is_letter(lower[at - 1]) && !(is_letter(name[at - 1]) && name[at] != lower[at]))
      continue;
    const std::string_view rest = std::string_view(lower).substr(at);
    if (std::ranges::any_of(stems, [&](std::string_view stem) { return rest.starts_with(stem); }))
      return true;
  }
  return false;
}

/// Three or more whole numbers that have a telling name, or else repeat and count up from 0 or 1.
bool looks_like_labels(const Covariate& covariate) {
  std::set<double> distinct;
  std::size_t count = 0;
  for (const double value : covariate.values) {
    if (std::isnan(value)) continue;
    if (value != std::floor(value)) return false;
    distinct.insert(value);
    ++count;
  }
  if (distinct.size() < 3 ||
      has_word(covariate.column,
               {"age",  "time",   "hour",  "day",    "week",  "month",   "year",
                "dose", "dosage", "conc",  "stage",  "grade", "score",   "passage",
                "size", "weight", "count", "copies", "rin",   "severity"}))
    return false;
  if (has_word(covariate.column,
               {"donor",  "patient", "subject", "individual", "participant", "person", "animal",
                "mouse",  "litter",  "cage",    "family",     "pair",        "batch",  "block",
                "lane",   "plate",   "run",     "site",       "slide",       "line",   "rep",
                "sample", "group",   "cluster", "id"}))
    return true;
  const double first = *distinct.begin();
  return 3 * distinct.size() <= 2 * count && (first == 0 || first == 1) &&
         *distinct.rbegin() - first + 1 == double(distinct.size());
}

}  // namespace

std::string value_text(const Covariate& covariate, double value) {
  return covariate.is_factor() ? covariate.levels[static_cast<std::size_t>(value)]
                               : fmt::format("{}", value);
}

bool names_subjects(const std::string& heading) {
  return heading_is(heading, {"sample", "sampleid", "samplename", "origident"}) ||
         (has_word(heading, {"donor", "patient", "subject", "individual", "participant", "person",
                             "animal", "mouse", "specimen"}) &&
          !has_word(heading, {"age", "sex", "gender", "group", "type", "status", "strain", "line",
                              "geno", "class", "cohort", "race", "eth"}));
}

Vector Covariate::distinct_values() const {
  const std::set<double> distinct(values.begin(), values.end());
  return {distinct.begin(), distinct.end()};
}

void Covariate::refer_to(std::size_t level) {
  std::rotate(levels.begin(), levels.begin() + std::ptrdiff_t(level),
              levels.begin() + std::ptrdiff_t(level) + 1);
  for (double& value : values)
    value = value == double(level) ? 0 : value < double(level) ? value + 1 : value;
}

Covariate Covariate::restricted_to(std::span<const std::uint32_t> samples) const {
  Covariate part = {column, label, {}, picked(values, samples), shape, degree};
  const Vector distinct = part.distinct_values();
  if (degree > 0) {
    if (distinct.size() > degree)
      part.curve = shape == "ns" ? Curve::natural(part.values, degree + 1)
                                 : Curve::polynomial(part.values, degree);
    if (!part.curve || part.curve->columns() < degree ||
        !std::isfinite(part.curve->at(part.origin(), degree - 1))) {
      throw InputError(fmt::format("{} has too few different values for {}", column, label),
                       fmt::format("Lower the {}, or write factor({}).", degree, column));
    }
  }
  if (!is_factor()) return part;
  for (const double level : distinct) part.levels.push_back(value_text(*this, level));
  for (double& level : part.values)
    level = double(std::ranges::lower_bound(distinct, level) - distinct.begin());
  return part;
}

Covariate read_covariate(const Variable& variable, const SheetColumn& column, const Names& samples,
                         const std::string& origin) {
  Covariate covariate = {column.name, variable.label, ordered_levels(column),
                         {},          variable.curve, variable.degree};
  if (covariate.levels.empty()) {
    throw InputError(fmt::format("{}: no sample has a value of {}", origin, column.name),
                     "Fill the column in, or do without it.");
  }
  if (variable.degree > 0 || (!variable.as_factor && holds_numbers(column, covariate.levels))) {
    covariate.levels.clear();
    covariate.values = numbers_of(
        column, samples, origin,
        fmt::format(" If the column holds labels, write factor({}) in the `design`.", column.name));
    return covariate;
  }
  NameIndex levels;
  for (const std::string& level : covariate.levels) levels.add(level);
  for (const std::string& cell : column.cells) {
    const auto level = levels.find(cell);
    covariate.values.push_back(level ? double(*level) : NAN);
  }
  return covariate;
}

void check_covariate(const Covariate& covariate, const std::string& origin, Notices& notices) {
  if (!covariate.is_factor() && covariate.degree == 0 && looks_like_labels(covariate)) {
    notices.doubt(
        "numbers-as-labels", origin,
        fmt::format("{} looks like labels, but would be fitted as a number, with one slope",
                    covariate.column),
        fmt::format("Write factor({}) in the `design`.", covariate.label));
  }
  check_spelling(covariate.levels, covariate.column, origin, notices);
}

}  // namespace permsea::study
