// What GEO writes around its tables: series matrices, platforms and their annotation.
#pragma once

#include <cstddef>

#include "core/tables.hpp"
#include "io/text/choice.hpp"
#include "io/text/text_file.hpp"

namespace permsea::io {

/// The lines above a table that begin with ! or ^, as GO's annotation files also have them.
struct Preamble {
  bool opens_table = false;  ///< Then a line must close the table too.
  /// The "!Sample_" lines: each is a heading, and then a cell for each sample.
  std::vector<Names> sample_lines;
};

/// Skips the preamble, if `file` has one.
Preamble skip_preamble(TextFile& file);

/// The titles, sources and characteristics of the `samples` samples of a series.
[[nodiscard]] std::vector<SheetColumn> described_samples(const Preamble& preamble,
                                                         std::size_t samples);

}  // namespace permsea::io
