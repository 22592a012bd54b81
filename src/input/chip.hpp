// CHIP files, and any other table from probes or identifiers to genes.
#pragma once

#include <string>
#include <vector>

#include "input/names.hpp"
#include "input/text_file.hpp"

namespace permsea::input {

struct Chip {
  std::string file;
  NameIndex probes;
  std::vector<std::string> genes;  ///< For each probe, from its first line; empty if it has none.
};

[[nodiscard]] Chip read_chip(TextFile& file);

}  // namespace permsea::input
