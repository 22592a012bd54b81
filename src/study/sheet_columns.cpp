#include "study/sheet_columns.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/collect.hpp"
#include "core/number.hpp"
#include "core/text.hpp"

namespace permsea::study {

bool is_unlabelled(const std::string& cell) {
  return is_missing_name(cell) || is_spreadsheet_error(cell);
}

std::string list_up_to(std::size_t most, const Names& names) {
  const auto listed = std::span(names).first(std::min(names.size(), most));
  return fmt::format("{}{}", fmt::join(listed, ", "), names.size() > most ? ", ..." : "");
}

std::string list_columns(const Sheet& sheet) {
  return list_up_to(30, collect(sheet.columns, &SheetColumn::name));
}

const SheetColumn& find_column(const Sheet& sheet, const std::string& name, const char* option) {
  if (sheet.columns.empty()) {
    throw InputError(fmt::format("{} names {}, but nothing describes the samples", option, name),
                     "Give a sample sheet as `samples`.");
  }
  const auto column = std::ranges::find(sheet.columns, composed(name), &SheetColumn::name);
  if (column != sheet.columns.end()) {
    if (const auto& flaw = column->flaw) throw InputError(*flaw);
    return *column;
  }
  const bool is_cls = sheet.columns.size() == 1 && !sheet.columns[0].classes.empty();
  throw InputError(
      fmt::format("{}: there is no column {}, which {} names", sheet.origin, quote(name), option),
      is_cls ? "A CLS file has only classes. Give a sample sheet in its place."
             : fmt::format("Choose from: {}.", list_columns(sheet)));
}

std::vector<double> numbers_of(const SheetColumn& column, const Names& samples,
                               const std::string& origin, const std::string& remedy) {
  const bool commas_proven = std::ranges::any_of(column.cells, [](const std::string& cell) {
    return parse_number(cell).kind == Number::Kind::comma;
  });
  std::vector<double> values;
  for (const std::string& cell : column.cells) {
    const Number number = parse_number(cell);
    if (number.kind != Number::Kind::missing &&
        (!(std::abs(number.value) < 1e30) ||
         (number.kind == Number::Kind::unsure_comma && !commas_proven))) {
      throw InputError(fmt::format("{}: {} {} of sample {} is not a plain, finite number", origin,
                                   column.name, quote(cell), samples[values.size()]),
                       "Correct it, or write NA to leave the sample out." + remedy);
    }
    values.push_back(number.value);
  }
  return values;
}

void check_spelling(const Names& levels, const std::string& column, const std::string& origin,
                    Notices& notices) {
  std::map<std::string, std::string> spellings;
  for (const std::string& level : levels) {
    const Number number = parse_number(level);
    const std::string key = is_number(number.kind)
                                ? fmt::format("{}", number.value)
                                : lower_case(level.substr(0, level.find_last_not_of(".,") + 1));
    if (const auto [first, is_new] = spellings.emplace(key, level); !is_new) {
      return notices.doubt("class-spelling", origin,
                           fmt::format("{} and {} would be different levels of {}",
                                       quote(first->second), quote(level), column),
                           "If they are one, spell it one way.");
    }
    // These two also name a treatment and a genotype.
    if (number.kind == Number::Kind::missing && key != "none" && key != "null") {
      notices.doubt("class-spelling", origin,
                    fmt::format("{} would be a level of {}", quote(level), column),
                    "If it marks a missing value, write NA, or name it with `missing`.");
    }
  }
}

}  // namespace permsea::study
