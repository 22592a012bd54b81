// Gene sets as they were given, before any matching.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/names.hpp"

namespace permsea {

/// The collection of sets that were given none.
inline constexpr const char* unnamed_collection = "sets";

struct ListedSet {
  std::string name;
  std::string description;
  std::string origin;
  std::size_t line = 0;                  ///< Or its place among sets in memory, from 1.
  std::vector<std::uint32_t> members;    ///< Numbers in Collection::ids; some may be repeated.
  std::string collection = {};           ///< Empty until it is named.
  std::vector<std::uint32_t> down = {};  ///< Those of `members` that count against the set.
};

/// The sets of any number of origins. Names may be repeated.
class Collection {
 public:
  /// Returns the index of the new set. Throws InputError if it has no name, or past a limit.
  std::size_t add_set(const std::string& origin, std::size_t line, std::string_view name,
                      std::string_view description);
  void describe(std::size_t set, std::string_view description);
  /// Passes over missing names, and takes the weight off Enrichr's "TP53,1.0".
  void add_member(std::size_t set, std::string_view id);

  std::vector<ListedSet> sets;
  NameIndex ids;
  NameIndex origins;

 private:
  std::size_t members_ = 0;
};

}  // namespace permsea
