#include <fmt/format.h>

#include <algorithm>

#include "io/record/results_file.hpp"
#include "run.hpp"

namespace permsea::python {
namespace {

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

ContrastResult without_rows(const io::StoredContrast& contrast) {
  ContrastResult result;
  result.contrast = contrast.index;
  result.permutations = contrast.permutations;
  result.exhaustive = contrast.exhaustive;
  result.scale = contrast.scale;
  return result;
}

ContrastResult read_result(const io::ResultsFile& file, const io::StoredContrast& contrast) {
  const io::Ranking ranking = file.ranking(contrast);
  ContrastResult result = without_rows(contrast);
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

using Contrasts = std::vector<io::StoredContrast>;

Contrasts chosen_contrasts(const io::ResultsFile& file, const Names& wanted) {
  if (wanted.empty()) return file.contrasts();
  NameIndex names;
  for (const io::StoredContrast& contrast : file.contrasts()) names.add(contrast.name);
  Contrasts chosen;
  for (const std::string& name : wanted) {
    const auto index = names.find(name);
    if (!index) {
      throw InputError(fmt::format("the results have no contrast named \"{}\"", name),
                       fmt::format("Choose from: {}.", examples(names.names())));
    }
    chosen.push_back(file.contrasts()[*index]);
  }
  return chosen;
}

/// A screen has very many contrasts, so visit(group) gets each run of neighbours at once.
void for_each_run(const Contrasts& contrasts,
                  const std::function<void(std::span<const io::StoredContrast>)>& visit) {
  for (std::size_t first = 0, end = 1; first < contrasts.size(); first = end++) {
    while (end < contrasts.size() && contrasts[end].index == contrasts[end - 1].index + 1) ++end;
    visit(std::span(contrasts).subspan(first, end - first));
  }
}

void read_compact(const io::ResultsFile& file, const Contrasts& contrasts, Run& run) {
  Names& edges = run.leading_edges.emplace();
  for_each_run(contrasts, [&](std::span<const io::StoredContrast> group) {
    io::StoredContrast whole = group.front();
    whole.rows.count = group.back().rows.first + group.back().rows.count - whole.rows.first;
    const std::vector<io::StoredRow> rows = file.rows(whole);
    std::ranges::move(file.h5().text("/results/leading_edge", whole.rows),
                      std::back_inserter(edges));
    for (const io::StoredContrast& contrast : group) {
      const auto own =
          std::span(rows).subspan(contrast.rows.first - whole.rows.first, contrast.rows.count);
      run.results.emplace_back(without_rows(contrast)).rows.assign(own.begin(), own.end());
    }
  });
}

}  // namespace

std::vector<Notice> notices_of(const io::H5Reader& h5) {
  const Names lines = h5.text("/run/notices");
  Names codes = h5.has("/run/notice_codes") ? h5.text("/run/notice_codes") : Names();
  codes.resize(lines.size());
  std::vector<Notice> notices;
  for (std::size_t i = 0; i < lines.size(); ++i) notices.push_back(notice_of(lines[i], codes[i]));
  return notices;
}

StoredMatrix read_matrix(const std::filesystem::path& folder, const std::string& column,
                         const Names& contrasts) {
  const io::ResultsFile file(folder);
  StoredMatrix matrix;
  for (const auto set : file.h5().numbers<std::uint32_t>("/matrix/set"))
    matrix.sets.push_back(file.sets().names.at(set));
  for_each_run(chosen_contrasts(file, contrasts), [&](std::span<const io::StoredContrast> group) {
    auto values = file.h5().numbers<double>("/matrix/" + column,
                                            io::RowRange{group.front().index, group.size()},
                                            io::RowRange{0, matrix.sets.size()});
    if (matrix.values.empty()) return matrix.values.swap(values);
    matrix.values.insert(matrix.values.end(), values.begin(), values.end());
  });
  return matrix;
}

Run read_run(const std::filesystem::path& folder, const Names& contrasts) {
  const io::ResultsFile file(folder);
  const auto study = std::make_shared<Study>();
  study->genes = file.genes();
  study->sets = file.sets();
  for (const io::StoredContrast& stored : file.contrasts()) {
    Contrast& contrast = study->contrasts.emplace_back();
    contrast.name = stored.name;
    contrast.positive = stored.positive;
    contrast.negative = stored.negative;
    contrast.weight = stored.weight;
  }

  Run run;
  run.study = study;
  run.record.settings = file.settings();
  run.record.notices = notices_of(file.h5());
  const Contrasts chosen = chosen_contrasts(file, contrasts);
  if (file.is_compact()) {
    read_compact(file, chosen, run);
  } else {
    for (const io::StoredContrast& contrast : chosen)
      run.results.push_back(read_result(file, contrast));
  }
  return run;
}

}  // namespace permsea::python
