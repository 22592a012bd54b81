#include "report/ranked_view.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>

#include "core/collect.hpp"
#include "core/verdict.hpp"
#include "io/record/columns.hpp"

namespace permsea::report {
namespace {

std::string meaning_of(std::string_view column) {
  static const std::map<std::string_view, const char*> meanings = {
      {"contrast", "The ranked list, or the comparison of samples"},
      {"set", "The gene set"},
      {"size", "How many of its genes are in the list"},
      {"es",
       "Enrichment score, from -1 to 1. Positive is towards the top of the list, or the first "
       "group"},
      {"nes", "Normalised enrichment score. Use this one to compare sets"},
      {"pval", "The chance of a score at least as extreme, among null scores of its sign"},
      {"pval_log2err", "The standard error of log2 pval. 1 means a factor of two"},
      {"padj",
       "pval adjusted by Benjamini and Hochberg's method. At most 0.05 is significant, unless "
       "there is a padj_robust"},
      {"fdr", "Broad GSEA's false discovery rate, which comes from the null NES"},
      {"fwer", "Broad GSEA's family-wise error rate"},
      {"n_extreme", "Null scores at least as extreme as es"},
      {"n_same_sign", "Null scores with the sign of es"},
      {"rank_at_max", "Where the running sum peaks, counted from the nearer end of the list"},
      {"leading_edge", "The genes that account for the score, the outermost first"},
      {"log10_pval", "The logarithm of the p-value, which goes on where pval stops"},
      {"pval_method", "Whether the p-value was counted, sampled or exact"},
      {"group", "The best set with much the same leading edge. NA if padj is above 0.05"},
      {"nes_note", "Why nes is empty, if it is"},
      {"collection", "The collection that the set came from"},
      {"theme", "Like group, but broader"},
      {"split", "The value of --split that the contrast is within"},
      {"padj_screen", "pval adjusted over every test of every contrast"},
      {"pval_robust", "pval with an allowance for correlation between genes"},
      {"padj_robust", "pval_robust adjusted as padj is. At most 0.05 is significant"}};
  return meanings.contains(column) ? meanings.at(column) : "";
}

/// Those of results.tsv, less any that the version which wrote the file did not have.
std::vector<TableColumn> result_columns(const io::H5Reader& h5, io::RowRange rows) {
  std::vector<TableColumn> columns;
  const auto add = [&](const std::string& name) {
    const std::string path = "/results/" + name;
    if (!h5.has(path)) return;
    if (h5.layout(path).kind == io::ArrayLayout::Kind::text) {
      columns.push_back({name, meaning_of(name), h5.text(path, rows)});
    } else {
      columns.push_back({name, meaning_of(name), h5.numbers<double>(path, rows)});
    }
  };
  io::for_each_column({true, true, true}, [&](const char* name, const auto&) { add(name); });
  return columns;
}

/// Those of genes.tsv.
std::vector<TableColumn> gene_columns(const io::ResultsFile& file,
                                      const io::StoredContrast& contrast) {
  const io::Ranking ranking = file.ranking(contrast);
  const auto genes = collect(ranking.genes(), [&](auto gene) { return file.genes()[gene]; });
  const auto stored = [&](const char* path) {
    return file.h5().numbers<double>(path, contrast.ranking);
  };
  std::vector<TableColumn> columns = {
      {"contrast", meaning_of("contrast"), std::vector(genes.size(), contrast.name)},
      {"gene", "A gene that the contrast ranks", genes},
      {"logFC", "The contrast's estimate: for counts, a log2 fold change",
       stored("/ranking/log_fold_change")},
      {"t", "The moderated t", file.moderated_t(contrast)},
      {"pval", "Its two-sided p-value", stored("/ranking/pval")},
      {"padj", "pval adjusted by Benjamini and Hochberg's method", stored("/ranking/padj")}};
  if (std::ranges::any_of(file.contrasts(), &io::StoredContrast::is_joint)) {
    std::vector<double> f = ranking.scores();
    for (double& root : f) root *= root;
    columns.push_back({"F", "The moderated F, which for one comparison is the square of t", f});
  }
  if (!file.symbols().empty()) {
    const auto symbol = [&](std::uint32_t gene) { return file.symbols()[gene]; };
    columns.push_back({"symbol", "The gene's symbol", collect(ranking.genes(), symbol)});
  }
  return columns;
}

Findings findings_of(const io::ResultsFile& file, const io::StoredContrast& contrast) {
  Findings findings = {contrast.positive, contrast.negative, {}};
  const auto ranking = file.is_compact() ? std::nullopt : std::optional(file.ranking(contrast));
  for (const auto& row :
       in_best_order(ranking ? file.rows(contrast) : file.tested_rows(contrast))) {
    findings.sets.push_back({row.set, row.nes, row.padj, {}, row.padj_robust});
    if (ranking) findings.sets.back().genes = ranking->leading_edge(file.sets(), row);
  }
  return findings;
}

}  // namespace

Settings settings_of(const io::H5Reader& h5, const Settings& options) {
  Settings settings;
  for (const auto& text : h5.text_attribute("program_version"))
    settings.emplace_back("permsea", text);
  for (const auto& text : h5.text_attribute("command_line")) settings.emplace_back("command", text);
  const auto names = h5.text_attribute("input_names");
  const auto checksums = h5.text_attribute("input_checksums");
  for (std::size_t i = 0; i < std::min(names.size(), checksums.size()); ++i) {
    settings.emplace_back("input", names[i] + " (" + checksums[i] + ")");
  }
  settings.insert(settings.end(), options.begin(), options.end());
  return settings;
}

RunView view_of(const io::ResultsFile& file) {
  RunView run;
  run.contrasts = collect(file.contrasts(), &io::StoredContrast::name);
  run.sets = file.sets().names;
  run.collections = file.sets().collections;
  run.titles = file.sets().titles;
  run.genes = file.shown_genes();
  run.effect_name = "NES";
  run.effect_title = "Normalised enrichment score (NES)";
  run.genes_title = "Leading-edge genes";
  run.findings = [&file](std::size_t i) { return findings_of(file, file.contrasts()[i]); };
  run.tables.push_back({"Results", [&file](std::size_t i) {
                          return result_columns(file.h5(), file.contrasts()[i].rows);
                        }});
  if (file.has_model()) {
    run.tables.push_back(
        {"Genes", [&file](std::size_t i) { return gene_columns(file, file.contrasts()[i]); }});
  }
  run.settings = settings_of(file.h5(), file.settings());
  run.notices = file.h5().text("/run/notices");
  return run;
}

}  // namespace permsea::report
