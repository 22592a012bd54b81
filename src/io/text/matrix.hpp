// Expression matrices in text: GCT 1.2 and 1.3, RES, and plain tables of genes by samples.
#pragma once

#include "core/tables.hpp"

#include "io/text/layout.hpp"
#include "io/text/sheet.hpp"
#include "io/text/text_file.hpp"

namespace permsea::io {

[[nodiscard]] Matrix read_matrix(TextFile& file, const GeneColumn& genes, unsigned threads);

}  // namespace permsea::io
