// Files that hold nothing but names of genes, however they are laid out.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "io/text/layout.hpp"
#include "permsea/overlap.hpp"

namespace permsea::io {

/// Looks at the first rows of a file, and reads it unless it is a table with other things in it.
class PlainLists {
 public:
  /// `known` holds identifiers that the genes should match. The arguments must outlive this.
  PlainLists(TextFile& file, char delimiter, const Vocabulary& known);

  /// One list, down a column or along lines; or a list in each headed column, or in each row after
  /// its name. A list without a heading has no name. For a table, nothing is read or returned.
  [[nodiscard]] std::optional<std::vector<GeneList>> read();

  /// Whether it is mostly counts, which match Entrez ids by chance.
  [[nodiscard]] bool may_be_matrix() const;

  /// How read_layout() should take the first row of a table, whose columns may all be text.
  [[nodiscard]] Header header() const;

 private:
  [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const;
  [[nodiscard]] std::size_t count_labels(const Names& names) const;
  [[nodiscard]] Indices filled_columns() const;
  [[nodiscard]] Indices columns_of_genes(const Indices& filled) const;
  [[nodiscard]] bool name_same_genes(std::size_t one, std::size_t other) const;
  [[nodiscard]] bool heads(const Indices& genes) const;
  [[nodiscard]] bool is_wrapped() const;
  [[nodiscard]] bool rows_have_names() const;

  [[nodiscard]] GeneList read_one();
  [[nodiscard]] GeneList read_wrapped();
  [[nodiscard]] std::vector<GeneList> read_columns(const Indices& genes);
  [[nodiscard]] std::vector<GeneList> read_rows();

  TextFile& file_;
  char delimiter_;
  const Vocabulary& known_;
  std::vector<Names> rows_;  ///< The first ones, from the first that has several cells.
  std::size_t first_line_ = 0;
  std::set<unsigned> shapes_of_genes_;
  bool is_printed_ = false;  ///< By R.
  bool has_groups_ = false;
  bool knows_most_ = false;  ///< Of the names in rows_.
};

/// Adds the name in `cell` to `genes`, or each of them if commas or spaces part several.
void add_names(std::string_view cell, const Vocabulary& known, Names& genes);

}  // namespace permsea::io
