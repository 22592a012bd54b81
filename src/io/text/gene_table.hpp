// A table of results as `overlap` sees it: genes, perhaps with p-values and fold changes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/text/choice.hpp"
#include "io/text/layout.hpp"
#include "io/text/table.hpp"

namespace permsea::io {

/// The columns that tell whether a gene was chosen. Where several could be meant, none is.
struct ResultColumns {
  /// `numeric` are the columns of values. `padj_name`, if not empty, names the first. Throws
  /// InputError if there is no such column, and it `must_have_it`.
  ResultColumns(const Origin& file, const Layout& layout, const Indices& numeric,
                const std::string& padj_name, bool must_have_it);

  std::optional<std::size_t> padj;
  std::optional<std::size_t> pval;
  std::optional<std::size_t> change;  ///< Of fold changes, which may be ratios.

  /// Those of the three that there are, ascending.
  [[nodiscard]] Indices all() const;
  /// The adjusted p-values, or else the plain ones.
  [[nodiscard]] std::optional<std::size_t> significance() const { return padj ? padj : pval; }
};

/// The values of `column`, which is among the `numbers` that `table` was read with.
/// Throws InputError if one is malformed.
[[nodiscard]] std::vector<double> values_of(const Table& table, const Indices& numbers,
                                            std::size_t column);

/// A p-value above this is not significant by any usual rule.
inline constexpr double clearly_insignificant = 0.1;

}  // namespace permsea::io
