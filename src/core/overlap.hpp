// The data of `overlap`: plain lists of genes as they were given, once matched, and once tested.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/study.hpp"
#include "core/tables.hpp"
#include "permsea/overlap.hpp"

namespace permsea {

/// The lists of one origin, as written: some names may be missing or repeated.
struct ListTable {
  std::string origin;
  std::string stem;  ///< The name of a list that is named after its origin.
  std::vector<GeneList> lists;
};

struct ListTables {
  Collection sets;
  std::optional<Chip> chip;
  GeneList background;  ///< Its name is its origin.
  std::vector<ListTable> lists;
  std::vector<InputFile> files;
  GeneSymbols symbols = {};
};

/// Its genes are the background. Its contrasts are the lists, each with only a name and `genes`,
/// and all of them test the same sets.
struct ListStudy : Study {
  /// For each list, the genes that it named and the background lacks, in byte order.
  std::vector<std::vector<std::string>> outside;
};

/// How a list and a set fall in the background. Neither is empty, or the whole background.
struct OverlapCounts {
  std::uint32_t background = 0;
  std::uint32_t list = 0;
  std::uint32_t set = 0;
  std::uint32_t both = 0;

  bool operator==(const OverlapCounts&) const = default;

  [[nodiscard]] double expected() const { return double(list) * set / background; }
  /// The odds of being in the set for a gene of the list, over those for any other gene.
  [[nodiscard]] double odds_ratio() const {
    const double neither = background - (list + set - both);
    return both * neither / (double(list - both) * (set - both));
  }
};

/// One row of results.tsv.
struct OverlapRow {
  std::uint32_t set = 0;  ///< Index into Study::sets.
  OverlapCounts counts;
  std::int32_t theme = -1;  ///< The set that represents this one's theme; -1 if not significant.
  double pval = 1;
  double log10_pval = 0;
  double padj = 1;
  std::size_t first_gene = 0;  ///< Into ListResult::genes.
};

struct ListResult {
  std::vector<OverlapRow> rows;      ///< Best first.
  std::vector<std::uint32_t> genes;  ///< Indices into Study::genes.

  /// Those in both the list and the set, ascending.
  [[nodiscard]] std::span<const std::uint32_t> genes_of(const OverlapRow& row) const {
    return std::span(genes).subspan(row.first_gene, row.counts.both);
  }
};

}  // namespace permsea
