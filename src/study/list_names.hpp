// Gives lists from several tables names of their own.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "study/assembly.hpp"

namespace permsea::study {

struct ListName {
  std::string* name;
  std::size_t table;
};

/// Lists that share a name get their table's origin before it and then, if need be, a number after.
void name_uniquely(std::span<const ListName> lists, std::span<const NamedGenes> tables,
                   Notices& notices);

}  // namespace permsea::study
