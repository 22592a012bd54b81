#include <fmt/format.h>

#include <algorithm>

#include "io/record/results_file.hpp"
#include "run.hpp"

namespace permsea::python {
namespace {

/// A folder stores each as one line, in which the subject cannot be told from the text.
std::vector<Notice> notices_of(const io::H5Reader& h5) {
  const Names lines = h5.text("/run/notices");
  Names codes = h5.has("/run/notice_codes") ? h5.text("/run/notice_codes") : Names();
  codes.resize(lines.size());
  std::vector<Notice> notices;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto level =
        lines[i].starts_with("warning") ? Notice::Level::warning : Notice::Level::note;
    notices.push_back({level, codes[i], {}, lines[i].substr(lines[i].find(' ') + 1)});
  }
  return notices;
}

/// Also makes each row's null_row count within the contrast.
void read_null_scores(const io::H5Reader& h5, ContrastResult& result) {
  if (!h5.has("/null/scores") || result.rows.empty()) return;
  const auto [first, last] = std::ranges::minmax(result.rows, {}, &SetResult::null_row);
  const io::RowRange rows = {first.null_row, last.null_row - first.null_row + 1};
  result.kept =
      std::min<std::uint64_t>(h5.layout("/null/scores").shape.back(), result.permutations);
  result.null_scores = h5.numbers<double>("/null/scores", rows, io::RowRange{0, result.kept});
  for (SetResult& row : result.rows) row.null_row -= first.null_row;
}

ContrastResult read_result(const io::ResultsFile& file, const io::StoredContrast& contrast) {
  const io::Ranking ranking = file.ranking(contrast);
  ContrastResult result;
  result.contrast = contrast.index;
  result.permutations = contrast.permutations;
  result.exhaustive = contrast.exhaustive;
  result.ranked_genes = ranking.genes();
  result.ranked_scores = ranking.scores();
  for (const io::StoredRow& row : file.rows(contrast))
    result.rows.emplace_back(row).leading_edge = ranking.leading_edge(file.sets(), row);
  read_null_scores(file.h5(), result);
  if (!file.has_model()) return result;
  const auto by_gene = [&](const char* path) {
    return file.h5().numbers<double>(path, contrast.ranking);
  };
  result.fits.log_fold_changes = by_gene("/ranking/log_fold_change");
  result.fits.pvals = by_gene("/ranking/pval");
  result.fits.padjs = by_gene("/ranking/padj");
  return result;
}

}  // namespace

Run read_run(const std::filesystem::path& folder, const Names& contrasts) {
  const io::ResultsFile file(folder);
  const auto study = std::make_shared<Study>();
  study->genes = file.genes();
  study->sets = file.sets();
  NameIndex names;
  for (const io::StoredContrast& stored : file.contrasts()) {
    Contrast& contrast = study->contrasts.emplace_back();
    contrast.name = stored.name;
    contrast.positive = stored.positive;
    contrast.negative = stored.negative;
    contrast.weight = stored.weight;
    names.add(stored.name);
  }

  Run run;
  run.study = study;
  run.record.settings = file.settings();
  run.record.notices = notices_of(file.h5());
  for (const std::string& name : contrasts.empty() ? names.names() : contrasts) {
    const auto index = names.find(name);
    if (!index) {
      throw InputError(fmt::format("{} has no contrast named \"{}\"", folder.string(), name),
                       fmt::format("Choose from: {}.", examples(names.names())));
    }
    run.results.push_back(read_result(file, file.contrasts()[*index]));
  }
  return run;
}

}  // namespace permsea::python
