#include "io/overlap/table_text.hpp"

#include <cmath>

#include "core/collect.hpp"
#include "io/text/tsv.hpp"

namespace permsea::io {
namespace {

std::string cells_of(const auto&... values) {
  Tsv cells(Tsv::Formulas::defuse);
  cells.cells(values...);
  return cells.text();
}

std::string cell_of(const std::string& name) { return cells_of(name); }

/// From `size` to `pval`.
std::string cells_of_counts(const OverlapRow& row) {
  const OverlapCounts& counts = row.counts;
  return cells_of(counts.set, counts.both, counts.expected()) +
         (std::isinf(counts.odds_ratio()) ? "Inf\t" : cells_of(counts.odds_ratio())) +
         cells_of(row.pval);
}

}  // namespace

OverlapSpeller::OverlapSpeller(const ListStudy& study)
    : study_(study),
      sets_(collect(study.sets.names, cell_of)),
      collections_(collect(study.sets.collections, cell_of)),
      genes_(collect(study.genes, cell_of)) {}

std::string OverlapSpeller::rows(std::size_t list, const ListResult& result) const {
  constexpr std::size_t usual_row_bytes = 160;
  const std::string name = cell_of(study_.contrasts[list].name);
  // Rows with the same counts have the same p-value, and so come in one stretch. That of an
  // overlap of 0 has every size.
  std::vector<std::pair<std::uint32_t, std::string>> of_size;
  OverlapRow last = {.counts = {}, .log10_pval = 1, .padj = 0};
  std::string padj;
  std::string log10_pval;
  std::string text;
  text.reserve(result.rows.size() * usual_row_bytes);
  for (const OverlapRow& row : result.rows) {
    if (row.counts.set >= of_size.size()) of_size.resize(row.counts.set + 1);
    auto& [overlap, counts] = of_size[row.counts.set];
    if (counts.empty() || overlap != row.counts.both) counts = cells_of_counts(row);
    overlap = row.counts.both;
    if (row.padj != last.padj) padj = cells_of(row.padj);
    if (row.log10_pval != last.log10_pval) log10_pval = cells_of(row.log10_pval);
    last = row;

    text.append(name).append(sets_[row.set]).append(counts).append(padj);
    const auto genes = result.genes_of(row);
    text.append(genes.empty() ? std::string_view("\t") : genes_[genes[0]]);
    for (std::size_t i = 1; i < genes.size(); ++i) {
      text.back() = ',';
      text.append(study_.genes[genes[i]]).push_back('\t');
    }
    text.append(log10_pval).append(collections_[row.set]);
    text.append(row.theme < 0 ? std::string_view("NA\t") : sets_[row.theme]).back() = '\n';
  }
  return text;
}

}  // namespace permsea::io
