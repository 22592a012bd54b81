// The background of `overlap`: every gene of a list, a table or a matrix.
#pragma once

#include "core/input_options.hpp"
#include "io/text/text_file.hpp"
#include "io/text/vocabulary.hpp"

namespace permsea::io {

/// `known` holds the identifiers of the sets, or of the chip. Warns of genes that could not have
/// been chosen, and of a table that lacks some that could.
[[nodiscard]] Names read_background(TextFile& file, const ListInputs& inputs,
                                    const Vocabulary& known, unsigned threads);

}  // namespace permsea::io
