#include "study/match.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "core/spelling.hpp"
#include "core/text.hpp"

namespace permsea::study {
namespace {

enum Difference : std::uint8_t { letter_case, version, point_zero, punctuation };
constexpr std::array<const char*, 4> difference_names = {
    "letter case", "the version suffix", "a trailing .0", "what R changes in a name"};

Difference difference(const std::string& one, const std::string& other) {
  if (lower_case(one) == lower_case(other)) return letter_case;
  if (lower_case(without_suffix(one)) != lower_case(without_suffix(other))) return punctuation;
  return is_digits(without_suffix(one)) ? point_zero : version;
}

bool is_month(const std::string& word) {
  // The months that gene symbols turn into, in the commonest languages.
  constexpr std::array<std::string_view, 12> months = {"mar", "mrz", "mär", "mars", "sep", "sept",
                                                       "dec", "dez", "oct", "okt",  "nov", "feb"};
  return std::ranges::find(months, lower_case(word)) != months.end();
}

/// The worm's mars-1 and sep-1, or OCT-4. A spreadsheet writes Sep-01, sept-01 or 1-Sep.
bool is_numbered_gene(const std::string& name) {
  const std::size_t dash = name.find('-');
  if (dash == std::string::npos || dash + 2 != name.size()) return false;
  const std::string word = name.substr(0, dash);
  return is_month(word) && word != "Mar" && word != "Sep";
}

bool is_date(const std::string& name) {
  constexpr const char* marks = "-/. ";
  if (name.find_first_of(marks) > 4 || is_numbered_gene(name)) return false;
  std::size_t numbers = 0;
  std::size_t months = 0;
  for (std::size_t at = name.find_first_not_of(marks); at < name.size();) {
    const std::size_t end = name.find_first_of(marks, at);
    const std::string part = name.substr(at, end - at);
    if (part == "00:00:00") break;
    if (is_digits(part) && part.size() <= 4) {
      ++numbers;
    } else if (is_month(part)) {
      ++months;
    } else {
      return false;
    }
    at = name.find_first_not_of(marks, end);
  }
  return months == 1 ? numbers >= 1 : months == 0 && numbers == 3;
}

}  // namespace

Numbers match_names(const Names& wanted, const NameIndex& offered, Match rule,
                    const std::string& origin, Notices& notices) {
  Numbers found;
  found.reserve(wanted.size());
  for (const std::string& name : wanted) found.push_back(offered.find(name).value_or(unmatched));
  if (rule == Match::exact || std::ranges::count(found, unmatched) == 0) return found;

  NameIndex keys;
  Numbers owners;  // Of each key; `unmatched` if several names share it.
  for (std::uint32_t i = 0; i < offered.size(); ++i) {
    const std::uint32_t key = keys.add(loose_key(offered.names()[i]));
    if (key == owners.size()) {
      owners.push_back(i);
    } else {
      owners[key] = unmatched;
    }
  }
  std::array<Names, difference_names.size()> forgiven;
  Names ambiguous;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (found[i] != unmatched) continue;
    const auto key = keys.find(loose_key(wanted[i]));
    if (!key) continue;
    found[i] = owners[*key];
    if (found[i] == unmatched) {
      ambiguous.push_back(wanted[i]);
    } else {
      const std::string& name = offered.names()[found[i]];
      forgiven[difference(wanted[i], name)].push_back(wanted[i] + " = " + name);
    }
  }
  for (std::size_t kind = 0; kind < forgiven.size(); ++kind) {
    if (forgiven[kind].empty()) continue;
    notices.note(
        "loose-match", origin,
        fmt::format("{} matched by ignoring {}: {}", counted(forgiven[kind].size(), "identifier"),
                    difference_names[kind], examples(forgiven[kind])));
  }
  if (!ambiguous.empty()) {
    notices.warn(
        "ambiguous-match", origin,
        fmt::format(
            "{} left unmatched, as several names differ from each only in case or suffix: {}",
            counted(ambiguous.size(), "identifier"), examples(ambiguous)));
  }
  return found;
}

void warn_of_dates(const Names& names, const std::string& origin, Notices& notices) {
  Names dates;
  std::ranges::copy_if(names, std::back_inserter(dates), is_date);
  if (dates.empty()) return;
  notices.warn("spreadsheet-dates", origin,
               fmt::format("a spreadsheet seems to have turned {} into dates, kept as they are: {}",
                           counted(dates.size(), "gene name"), examples(dates)));
}

std::string spread_examples(const Names& names) {
  const std::size_t count = std::min<std::size_t>(names.size(), 6);
  Names chosen;
  for (std::size_t i = 0; i < count; ++i) chosen.push_back(names[i * names.size() / count]);
  return examples(chosen);
}

}  // namespace permsea::study
