// CHIP files, and any other table from probes or identifiers to genes.
#pragma once

#include "core/tables.hpp"
#include "io/text/text_file.hpp"
#include "io/text/vocabulary.hpp"

namespace permsea::io {

/// `known` holds the identifiers of the sets, which tell the column of genes.
[[nodiscard]] Chip read_chip(TextFile& file, const Vocabulary& known);

}  // namespace permsea::io
