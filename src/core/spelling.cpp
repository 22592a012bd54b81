#include "core/spelling.hpp"

#include "core/names.hpp"
#include "core/number.hpp"
#include "core/text.hpp"

#include <algorithm>

namespace permsea {
namespace {

bool is_accession(std::string_view name) {
  constexpr std::size_t least_digits = 6;
  if (name.size() < least_digits + 3 || !is_digits(name.substr(name.size() - least_digits)))
    return false;
  const std::string prefix = lower_case(name.substr(0, 3));
  return prefix == "ens" || prefix[2] == '_';  // Ensembl, or RefSeq's NM_ and its kin.
}

}  // namespace

std::string_view without_suffix(std::string_view name) {
  const std::size_t mark = name.find_last_of(".,");
  if (mark == std::string_view::npos) return name;
  const std::string_view stem = name.substr(0, mark);
  const std::string_view suffix = name.substr(mark + 1);
  const bool is_whole = is_digits(stem) && suffix.find_first_not_of('0') == std::string_view::npos;
  return is_digits(suffix) && (is_whole || is_accession(stem)) ? stem : name;
}

std::string loose_key(std::string_view name) {
  std::string key = lower_case(composed(without_suffix(name)));
  // R writes X1700001C19Rik and HLA.A, and Seurat puts a hyphen for an underscore.
  if (key.size() > 2 && key[0] == 'x' && is_digits(key.substr(1, 2)) &&
      key.find_first_not_of("0123456789.", 1) != std::string::npos)
    key.erase(0, 1);
  std::ranges::replace_if(
      key, [](char c) { return c == '-' || c == '_'; }, '.');
  return key;
}

bool names_no_gene(std::string_view name) {
  return is_missing_name(name) || name == "-" || name == "---" ||
         (name[0] == '#' && is_spreadsheet_error(name));
}

}  // namespace permsea
