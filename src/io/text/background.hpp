// The background of `overlap`: every gene of a list, a table or a matrix.
#pragma once

#include "core/input_options.hpp"
#include "io/text/text_file.hpp"
#include "io/text/vocabulary.hpp"

namespace permsea::io {

/// `known` holds the identifiers of the sets, or of the chip. Leaves out genes that could not have
/// been chosen, and doubts a table that lacks some that could.
[[nodiscard]] Names read_background(TextFile& file, const ListInputs& inputs,
                                    const Vocabulary& known, unsigned threads);

/// Takes from `ids` the genes with nothing but zeros in `values`, which has a row for each.
void drop_undetected(const Origin& file, const ListInputs& inputs, Names& ids,
                     std::span<const double> values);

}  // namespace permsea::io
