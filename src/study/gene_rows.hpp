// Which rows of a table make up each gene, and how their values become one.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/notices.hpp"
#include "core/options.hpp"
#include "study/assembly.hpp"

namespace permsea::study {

/// One value for a gene from the `values` of its `rows`, which it uses up. Rows of one identifier
/// must be adjacent.
[[nodiscard]] double merge_gene(std::span<const std::uint32_t> rows, const Numbers& id_of_row,
                                std::span<double> values, Merge duplicates, Merge collapse);

/// Rows that share an identifier are merged by Options::duplicates; then, with a chip, identifiers
/// that share a gene are merged by Options::collapse. Neither depends on the order of the rows.
class GeneRows {
 public:
  /// `ids` has one entry a row. Notes what is dropped for want of a name or a gene. Throws
  /// InputError if no gene is left.
  GeneRows(const Names& ids, const Assembly& assembly, const std::string& origin, Notices& notices);

  /// In byte order.
  [[nodiscard]] const Names& genes() const { return genes_; }
  [[nodiscard]] Merge duplicates() const { return duplicates_; }
  [[nodiscard]] Merge collapse() const { return collapse_; }
  [[nodiscard]] std::uint32_t id_of(std::size_t row) const { return id_of_row_[row]; }
  /// `unmatched` if the row was dropped.
  [[nodiscard]] std::uint32_t gene_of(std::size_t row) const { return gene_of_row_[row]; }
  /// Those of one identifier are adjacent.
  [[nodiscard]] std::span<const std::uint32_t> rows_of(std::size_t gene) const {
    return std::span(rows_).subspan(offsets_[gene], offsets_[gene + 1] - offsets_[gene]);
  }

  /// The value of `gene` from value_of(row), passing over NaN; NaN if there is no other.
  template <typename ValueOf>
  [[nodiscard]] double merged(std::size_t gene, ValueOf value_of,
                              std::vector<double>& scratch) const {
    const auto rows = rows_of(gene);
    if (rows.size() == 1) return value_of(rows[0]);
    scratch.clear();
    for (const std::uint32_t row : rows) scratch.push_back(value_of(row));
    return merge_gene(rows, id_of_row_, scratch, duplicates_, collapse_);
  }

  /// What to warn of if rows in [first, end) repeat an identifier; otherwise empty.
  /// Throws InputError if those rows need a merge that the options refuse.
  [[nodiscard]] std::string repeats(std::size_t first, std::size_t end) const;
  /// Gives that warning for all the rows, and throws as repeats() does.
  void warn_of_repeats(Notices& notices) const;

 private:
  void group_rows(const Numbers& gene_of_id);

  std::string origin_;
  Merge duplicates_;
  Merge collapse_;
  NameIndex ids_;
  Names genes_;
  Numbers id_of_row_;
  Numbers gene_of_row_;
  Numbers rows_;
  Numbers offsets_;
};

}  // namespace permsea::study
