// CHIP files, and any other table from probes or identifiers to genes.
#pragma once

#include "core/tables.hpp"
#include "io/text/text_file.hpp"

namespace permsea::io {

[[nodiscard]] Chip read_chip(TextFile& file);

}  // namespace permsea::io
