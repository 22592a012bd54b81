// Every null that permsea has.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "nulls/gene_sets/null.hpp"
#include "nulls/labels/null.hpp"
#include "nulls/resampling/null.hpp"
#include "nulls/rotation/null.hpp"
#include "permsea/error.hpp"

namespace permsea::nulls {

std::vector<const Null*> nulls_for(Mode mode) {
  // The first that serves a mode is its usual null.
  std::vector<const Null*> nulls = {
      &label_null(),
      &gene_set_null(),
      &rotation_null(),
      &resampling_null(),
  };
  std::erase_if(nulls, [&](const Null* null) { return !null->serves(mode); });
  return nulls;
}

const Null& null_named(std::string_view name, Mode mode) {
  std::vector<std::string_view> names;
  for (const Null* null : nulls_for(mode)) {
    if (name.empty() || null->name() == name) return *null;
    names.push_back(null->name());
  }
  throw InputError(
      fmt::format("`null`: {} has no null called \"{}\"", mode_names[std::size_t(mode)], name),
      fmt::format("Use {}.", fmt::join(names, " or ")));
}

}  // namespace permsea::nulls
