// Gene set files: GMT, GMX, GRP, tables of set and gene, and JSON.
#pragma once

#include "core/collection.hpp"
#include "io/text/text_file.hpp"

namespace permsea::io {

/// Adds the sets of `file`, whose content decides the format, and returns how many there are.
/// Throws InputError if there are none.
std::size_t read_sets(TextFile& file, Collection& collection);

/// One object that maps each set's name to a list of genes or, as MSigDB does, to an object with
/// "geneSymbols".
void read_json_sets(TextFile& file, Collection& collection);

}  // namespace permsea::io
