// Expression matrices in text: GCT 1.2 and 1.3, RES, GEO series, and plain tables either way up.
#pragma once

#include <optional>
#include <vector>

#include "core/tables.hpp"
#include "io/text/layout.hpp"
#include "io/text/text_file.hpp"
#include "io/text/vocabulary.hpp"

namespace permsea::io {

/// All the columns that could be samples. A flaw matters only in one that proves to be.
struct TextMatrix {
  Matrix matrix;
  std::vector<std::optional<InputError>> flaws;  ///< For each of them; empty if there are none.
  std::size_t gene_column = 0;

  /// Removes all columns but those `kept`, which must ascend.
  void keep(const Indices& kept);
};

/// `known` holds the identifiers of the sets, or of the chip.
[[nodiscard]] TextMatrix read_matrix(TextFile& file, const Vocabulary& known, unsigned threads);

/// Whether `file` is GCT, RES or a GEO series, and not a plain table. It reads nothing.
[[nodiscard]] bool has_matrix_format(TextFile& file);

/// Whether the genes of a plain table are along its header, and not down a column.
[[nodiscard]] bool has_genes_across(const Layout& layout, const Vocabulary& known);

}  // namespace permsea::io
