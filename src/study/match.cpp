#include "study/match.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "core/text.hpp"

namespace permsea::study {
namespace {

using Names = std::vector<std::string>;

bool is_accession(std::string_view name) {
  constexpr std::size_t least_digits = 6;
  if (name.size() < least_digits + 3 || !is_digits(name.substr(name.size() - least_digits)))
    return false;
  const std::string prefix = lower_case(name.substr(0, 3));
  return prefix == "ens" || prefix[2] == '_';  // Ensembl, or RefSeq's NM_ and its kin.
}

/// "ENSG00000141510" for "ENSG00000141510.17", and "1200" for "1200.0".
std::string_view without_suffix(std::string_view name) {
  const std::size_t mark = name.find_last_of(".,");
  if (mark == std::string_view::npos) return name;
  const std::string_view stem = name.substr(0, mark);
  const std::string_view suffix = name.substr(mark + 1);
  const bool is_whole = is_digits(stem) && suffix.find_first_not_of('0') == std::string_view::npos;
  return is_digits(suffix) && (is_whole || is_accession(stem)) ? stem : name;
}

std::string key_of(std::string_view name) { return lower_case(without_suffix(name)); }

enum Difference : std::uint8_t { letter_case, version, point_zero };
constexpr std::array<const char*, 3> difference_names = {"letter case", "the version suffix",
                                                         "a trailing .0"};

Difference difference(const std::string& one, const std::string& other) {
  if (lower_case(one) == lower_case(other)) return letter_case;
  return is_digits(without_suffix(one)) ? point_zero : version;
}

bool is_month(const std::string& word) {
  // The months that gene symbols turn into, in the commonest languages.
  constexpr std::array<std::string_view, 12> months = {"mar", "mrz", "mär", "mars", "sep", "sept",
                                                       "dec", "dez", "oct", "okt",  "nov", "feb"};
  return std::ranges::find(months, lower_case(word)) != months.end();
}

bool is_date(const std::string& name) {
  constexpr const char* marks = "-/. ";
  if (name.find_first_of(marks) > 4) return false;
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

std::vector<std::uint32_t> match_names(const Names& wanted, const NameIndex& offered,
                                       const std::string& origin, Notices& notices) {
  std::vector<std::uint32_t> found;
  found.reserve(wanted.size());
  for (const std::string& name : wanted) found.push_back(offered.find(name).value_or(unmatched));
  if (std::ranges::count(found, unmatched) == 0) return found;

  NameIndex keys;
  std::vector<std::uint32_t> owners;  // Of each key; `unmatched` if several names share it.
  for (std::uint32_t i = 0; i < offered.size(); ++i) {
    const std::uint32_t key = keys.add(key_of(offered.names()[i]));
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
    const auto key = keys.find(key_of(wanted[i]));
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
