#include "report/overlap_outputs.hpp"

#include <algorithm>
#include <type_traits>

#include "core/collect.hpp"
#include "io/overlap/columns.hpp"
#include "report/figures/choice.hpp"
#include "report/figures/run_view.hpp"
#include "report/planned_files.hpp"
#include "report/ranked_view.hpp"

namespace permsea::report {
namespace {

namespace fs = std::filesystem;

/// The odds ratio can be infinite, so figures show the overlap as a multiple of the expected one.
Findings findings_of(const ListResult& result) {
  Findings findings;
  for (const OverlapRow& row : result.rows) {
    const auto genes = result.genes_of(row);
    findings.sets.push_back(
        {row.set, row.counts.both / row.counts.expected(), row.padj, {genes.begin(), genes.end()}});
  }
  std::ranges::stable_sort(findings.sets, {}, [](const FoundSet& set) { return verdict_of(set); });
  return findings;
}

std::vector<TableColumn> result_columns(const io::OverlapFile& file, std::size_t list) {
  const ListResult result = file.result(list);
  std::vector<TableColumn> columns;
  io::for_each_overlap_column([&](const char* name, const char* meaning, auto get) {
    using Given = std::invoke_result_t<decltype(get), io::SpelledOverlap>;
    using Cell = std::conditional_t<std::is_arithmetic_v<Given>, double, std::string>;
    columns.push_back({name, meaning, collect(result.rows, [&](const OverlapRow& row) {
                         return Cell(get({file.study(), list, result, row}));
                       })});
  });
  return columns;
}

std::vector<TableColumn> gene_columns(const ListStudy& study, std::size_t list) {
  std::vector<std::string> genes =
      collect(study.contrasts[list].genes, [&](std::uint32_t gene) { return study.genes[gene]; });
  std::vector<std::string> is_in(genes.size(), "yes");
  genes.insert(genes.end(), study.outside[list].begin(), study.outside[list].end());
  is_in.resize(genes.size(), "no");
  return {{"contrast", "The list of genes", std::vector(genes.size(), study.contrasts[list].name)},
          {"gene", "A gene of the list", genes},
          {"in_background", "If not, it was left out of the test", is_in}};
}

RunView view_of(const io::OverlapFile& file) {
  const ListStudy& study = file.study();
  RunView run;
  run.contrasts = collect(study.contrasts, &Contrast::name);
  run.sets = study.sets.names;
  run.collections = study.sets.collections;
  run.titles = study.sets.titles;
  run.genes = study.shown_genes();
  run.effect_name = "Fold enrichment";
  run.effect_title = "Fold enrichment (overlap / expected)";
  run.genes_title = "Genes of the list";
  run.findings = [&file](std::size_t list) { return findings_of(file.result(list)); };
  run.tables = {{"Results", [&file](std::size_t list) { return result_columns(file, list); }},
                {"Genes", [&study](std::size_t list) { return gene_columns(study, list); }}};
  run.settings = settings_of(file.h5(), file.settings());
  run.settings.emplace_back("genes in the background", std::to_string(study.genes.size()));
  run.notices = file.h5().text("/run/notices");
  return run;
}

}  // namespace

std::vector<fs::path> fulfil_overlap(const ReportRequest& request) {
  const io::OverlapFile file(request.folder);
  const RunView run = view_of(file);
  if (!request.asks_for_page()) return fulfil(request, run);
  const auto lists = indices_of(request.contrasts, run.contrasts, "contrast");
  return {write_page(request, [&] { return overlap_page(file, lists); })};
}

}  // namespace permsea::report
