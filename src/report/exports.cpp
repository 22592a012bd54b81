#include "report/exports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/names.hpp"

namespace permsea::report {
namespace {

using Formulas = io::Tsv::Formulas;

// Broad's summary of a leading edge.
std::string signal_of(const io::StoredRow& row, double genes) {
  const double tags = static_cast<double>(row.leading_edge_size) / row.size;
  const double list = row.rank_at_max / genes;
  const double signal = list < 1 ? tags / (1 - list) * (genes - row.size) / genes : 0;
  return fmt::format("tags={:.0f}%, list={:.0f}%, signal={:.0f}%", 100 * tags, 100 * list,
                     100 * signal);
}

std::string broad_report(const GeneSets& sets, const std::vector<io::StoredRow>& rows, bool bottom,
                         std::size_t genes, Formulas formulas) {
  // EnrichmentMap stops at Broad's own "---", and reads an empty cell as an NES of 0.
  const char* const undefined = formulas == Formulas::keep ? "---" : "NaN";
  io::Tsv table(formulas);
  table.row("NAME", "GS<br> follow link to MSigDB", "GS DETAILS", "SIZE", "ES", "NES", "NOM p-val",
            "FDR q-val", "FWER p-val", "RANK AT MAX", "LEADING EDGE");
  for (const io::StoredRow& row : rows) {
    if (row.at_bottom() != bottom) continue;
    table.cells(sets.names[row.set], sets.names[row.set], "", row.size);
    for (const double value : {row.es, row.nes, row.pval, row.fdr, row.fwer}) {
      std::isnan(value) ? table.verbatim(undefined) : table.cell(value);
    }
    table.row(row.rank_at_max, signal_of(row, genes));
  }
  return table.text();
}

std::string matched_sets(const io::ResultsFile& file, const io::Ranking& ranking,
                         const std::vector<io::StoredRow>& rows, Formulas formulas) {
  const GeneSets& sets = file.sets();
  io::Tsv table(formulas);
  for (const io::StoredRow& row : rows) {
    // Broad's reader takes the first gene for the description if that is empty.
    const auto& description = sets.descriptions[row.set];
    table.cells(sets.names[row.set], description.empty() ? sets.names[row.set] : description);
    for (const auto gene : ranking.place(sets, row).genes) table.cell(file.genes()[gene]);
    table.end_row();
  }
  return table.text();
}

std::vector<std::string> broad_texts(const io::ResultsFile& file,
                                     const io::StoredContrast& contrast, Formulas formulas) {
  const io::Ranking ranking = file.ranking(contrast);
  auto rows = file.rows(contrast);
  std::ranges::stable_sort(rows, {}, [](const io::StoredRow& row) {
    return std::isnan(row.nes) ? 1 : -std::abs(row.nes);
  });

  io::Tsv list(formulas);
  io::Tsv rnk(formulas);
  list.row("NAME", "TITLE", "SCORE");
  const std::size_t genes = ranking.genes().size();
  for (std::size_t rank = 0; rank < genes; ++rank) {
    const auto& gene = file.genes()[ranking.genes()[rank]];
    list.row(gene, "", ranking.scores()[rank]);
    rnk.row(gene, ranking.scores()[rank]);
  }
  return {broad_report(file.sets(), rows, false, genes, formulas),
          broad_report(file.sets(), rows, true, genes, formulas), list.text(), rnk.text(),
          matched_sets(file, ranking, rows, formulas)};
}

std::string fgsea_text(const io::ResultsFile& file, const io::StoredContrast& contrast,
                       Formulas formulas) {
  const io::Ranking ranking = file.ranking(contrast);
  auto rows = file.rows(contrast);
  std::ranges::sort(rows, {},
                    &io::StoredRow::set);  // Sets are numbered in the order of their names.

  io::Tsv table(formulas);
  table.row("pathway", "pval", "padj", "log2err", "ES", "NES", "size", "leadingEdge");
  for (const io::StoredRow& row : rows) {
    std::string edge;
    for (const auto gene : ranking.leading_edge(file.sets(), row)) {
      edge.append(edge.empty() ? "" : "|").append(file.genes()[gene]);
    }
    table.row(file.sets().names[row.set], row.pval, row.padj, row.pval_log2err, row.es, row.nes,
              row.size, edge);
  }
  return table.text();
}

}  // namespace

std::vector<std::string> export_names(std::string_view format, const io::ResultsFile& file,
                                      const io::StoredContrast& contrast) {
  if (format == "fgsea") return {"fgsea.tsv"};
  const auto ends = file.has_samples()
                        ? file_names(std::vector{contrast.positive, contrast.negative})
                        : std::vector<std::string>{"na_pos", "na_neg"};
  return {fmt::format("gsea_report_for_{}.tsv", ends[0]),
          fmt::format("gsea_report_for_{}.tsv", ends[1]),
          fmt::format("ranked_gene_list_{}_versus_{}.tsv", ends[0], ends[1]), "ranks.rnk",
          "gene_sets.gmt"};
}

std::vector<std::string> export_texts(std::string_view format, const io::ResultsFile& file,
                                      const io::StoredContrast& contrast, Formulas formulas) {
  if (format == "fgsea") return {fgsea_text(file, contrast, formulas)};
  return broad_texts(file, contrast, formulas);
}

}  // namespace permsea::report
