#include "io/cache/species.hpp"

#include <algorithm>

#include "core/names.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"

namespace permsea::io {

Naming naming_of(std::span<const std::string> names) {
  const auto most_are = [&](const auto& test) {
    return 10 * std::size_t(std::ranges::count_if(names, test)) > 7 * names.size();
  };
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
  for (const Species& species : known_species) {
    const auto is_own = [&](std::string_view name) {
      return !species.ensembl.empty() && name.starts_with(species.ensembl) &&
             is_digits(without_suffix(name).substr(species.ensembl.size()));
    };
    if (most_are(is_own)) return {Naming::Kind::ensembl, std::string(species.name)};
  }
  if (most_are([](const std::string& name) { return is_digits(name); }))
    return {Naming::Kind::entrez};
  const auto has_capitals = [&](const std::string& name) {
    return name.size() > 1 && is_capital(name[0]) && std::ranges::none_of(name, is_small);
  };
  const auto has_one_capital = [&](const std::string& name) {
    return name.size() > 1 && is_capital(name[0]) && std::ranges::any_of(name, is_small);
  };
  if (most_are(has_capitals)) return {Naming::Kind::symbols, "human"};
  return most_are(has_one_capital) ? Naming{Naming::Kind::symbols, "mouse"} : Naming();
}

}  // namespace permsea::io
