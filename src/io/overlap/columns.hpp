// The columns of the results of `overlap`: the one list behind its tables in every form.
#pragma once

#include <string>
#include <string_view>

#include "core/overlap.hpp"

namespace permsea::io {

/// A row together with what it takes to spell it out.
struct SpelledOverlap {
  const ListStudy& study;
  std::size_t list;
  const ListResult& result;
  const OverlapRow& row;

  /// Parted by commas.
  [[nodiscard]] std::string genes() const {
    std::string text;
    for (const std::uint32_t gene : result.genes_of(row)) text.append(study.genes[gene]) += ',';
    if (!text.empty()) text.pop_back();
    return text;
  }
};

/// Calls visit(name, meaning, get) for each column of results.tsv, in order. get(SpelledOverlap) is
/// a number or text.
void for_each_overlap_column(const auto& visit) {
  using Overlap = const SpelledOverlap&;
  using Words = std::string_view;
  visit("contrast", "The list of genes",
        [](Overlap r) { return Words(r.study.contrasts[r.list].name); });
  visit("set", "The gene set", [](Overlap r) { return Words(r.study.sets.names[r.row.set]); });
  visit("size", "The set's genes in the background", [](Overlap r) { return r.row.counts.set; });
  visit("overlap", "Those of them in the list", [](Overlap r) { return r.row.counts.both; });
  visit("expected", "The mean overlap of a random list of this length",
        [](Overlap r) { return r.row.counts.expected(); });
  visit("odds_ratio",
        "The odds of being in the set for a gene of the list, over those for the others",
        [](Overlap r) { return r.row.counts.odds_ratio(); });
  visit("pval", "The chance of an overlap at least this large",
        [](Overlap r) { return r.row.pval; });
  visit("padj", "pval, adjusted for testing many sets by Benjamini and Hochberg's rule",
        [](Overlap r) { return r.row.padj; });
  visit("genes", "The genes in both the list and the set", [](Overlap r) { return r.genes(); });
  visit("log10_pval", "The logarithm of pval, which goes on below 1e-308",
        [](Overlap r) { return r.row.log10_pval; });
  visit("collection", "Where the set came from",
        [](Overlap r) { return Words(r.study.sets.collections[r.row.set]); });
  visit("theme", "For a significant set, the one that stands for those with much the same genes",
        [](Overlap r) {
          return r.row.theme < 0 ? Words("NA") : Words(r.study.sets.names[r.row.theme]);
        });
}

}  // namespace permsea::io
