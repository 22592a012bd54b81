#include "report/score_outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/atomic_file.hpp"
#include "io/record/layout.hpp"
#include "io/text/tsv.hpp"
#include "report/found_files.hpp"
#include "report/planned_files.hpp"

namespace permsea::report {
namespace {

namespace fs = std::filesystem;

constexpr std::array<const char*, 3> table_names = {"scores.tsv", "scores_z.tsv",
                                                    "scores_pval.tsv"};
constexpr const char* groups_name = "groups.tsv";
constexpr const char* best_name = "best_sets.tsv";

/// Each value with the fewest digits that give its float back.
std::string layer_table(const io::ScoreFile& file, std::size_t layer) {
  io::Tsv table(io::Tsv::Formulas::defuse);
  table.verbatim("cell");
  for (const std::string& set : file.sets()) table.cell(set);
  table.end_row();
  std::vector<float> values;
  file.read(layer, {0, file.cells()}, values);
  const float* value = values.data();
  for (const std::string& name : file.names({0, file.cells()})) {
    table.cell(name);
    for (const float* const end = value + file.sets().size(); value != end; ++value) {
      std::array<char, 24> digits;
      const char* const stop = std::to_chars(digits.begin(), digits.end(), *value).ptr;
      table.verbatim(std::isnan(*value) ? "NA" : std::string_view(digits.cbegin(), stop));
    }
    table.end_row();
  }
  return table.text();
}

std::string groups_table(const io::ScoreFile& file, const ScoreSummary& summary) {
  io::Tsv table(io::Tsv::Formulas::defuse);
  table.row("group", "set", "cells", "mean_score", "mean_z", "share_significant");
  for (std::size_t group = 0; group < summary.of_group.size(); ++group) {
    for (std::size_t set = 0; set < file.sets().size(); ++set) {
      table.cells(summary.groups.names[group], file.sets()[set], summary.group_sizes[group]);
      for (const std::vector<double>& means : summary.of_group[group])
        table.cell(means.empty() ? std::nan("") : means[set]);
      table.end_row();
    }
  }
  return table.text();
}

std::string best_table(const std::vector<BestRow>& rows) {
  io::Tsv table(io::Tsv::Formulas::defuse);
  table.row("group", "cells", "set", "mean_score", "mean_z", "share_significant", "next_set",
            "next_mean_z");
  for (const BestRow& row : rows)
    table.row(row.group, row.cells, row.set, row.means[0], row.means[1], row.means[2], row.next_set,
              row.next_z);
  return table.text();
}

}  // namespace

std::vector<BestRow> best_rows(const io::ScoreFile& file, const ScoreSummary& summary) {
  std::vector<BestRow> rows;
  for (const auto& own : summary.best) {
    const std::size_t group = rows.size();
    const auto name = [&](std::size_t place) {
      return place < own.size() ? file.sets()[own[place]] : "NA";
    };
    const auto mean = [&](std::size_t layer, std::size_t place) {
      const std::vector<double>& means = summary.of_group[group][layer];
      return place < own.size() && !means.empty() ? means[own[place]] : std::nan("");
    };
    rows.push_back({summary.groups.names[group],
                    summary.group_sizes[group],
                    name(0),
                    {mean(0, 0), mean(1, 0), mean(2, 0)},
                    name(1),
                    mean(1, 1)});
  }
  return rows;
}

std::vector<std::string> score_outputs(std::size_t scores, bool has_controls, bool has_groups,
                                       bool with_report) {
  std::vector<std::string> names;
  if (scores <= most_values_as_text)
    names.assign(table_names.begin(), has_controls ? table_names.end() : table_names.begin() + 1);
  if (has_groups) names.insert(names.end(), {groups_name, best_name});
  if (with_report) names.emplace_back(io::report_name);
  return names;
}

std::vector<BestRow> write_score_outputs(const fs::path& folder,
                                         std::optional<ScoreSummariser> seen) {
  const io::ScoreFile file(folder, true);
  const auto wants = [&](std::string_view name) {
    return std::ranges::count(file.record().files, name) > 0;
  };
  for (std::size_t layer = 0; layer < file.layers(); ++layer) {
    if (wants(table_names[layer]))
      io::write_file(folder / table_names[layer], layer_table(file, layer));
  }
  if (!wants(groups_name) && !wants(io::report_name)) return {};
  const ScoreSummary summary = seen ? std::move(*seen).finish(file) : summarise_scores(file);
  if (wants(groups_name)) io::write_file(folder / groups_name, groups_table(file, summary));
  std::vector<BestRow> best = best_rows(file, summary);
  if (wants(best_name)) io::write_file(folder / best_name, best_table(best));
  if (wants(io::report_name)) io::write_file(folder / io::report_name, score_page(file, summary));
  return best;
}

std::vector<fs::path> unchanged_score_tables(const fs::path& folder) {
  std::vector<fs::path> tables;
  try {
    const io::ScoreFile file(folder);
    const auto compare = [&](const char* name, const auto& text) {
      if (std::ranges::count(file.record().files, name) == 0) return;
      const std::string found = contents_of(folder / name);
      if (!found.empty() && found == text()) tables.push_back(folder / name);
    };
    for (std::size_t layer = 0; layer < file.layers(); ++layer)
      compare(table_names[layer], [&] { return layer_table(file, layer); });
    if (std::ranges::count(file.record().files, groups_name) == 0) return tables;
    const ScoreSummary summary = summarise_scores(file);
    compare(groups_name, [&] { return groups_table(file, summary); });
    compare(best_name, [&] { return best_table(best_rows(file, summary)); });
  } catch (const InputError&) {
    return {};
  }
  return tables;
}

fs::path rebuild_score_report(const ReportRequest& request) {
  if (!request.sets.empty() || !request.exports.empty() || !request.contrasts.empty() ||
      request.top > 0) {
    throw InputError(
        request.folder + " holds scores of cells, which have no enrichment plots or exports",
        "Add `figure=heatmap` or `figure=embedding`, or leave out `plot`, `top`, `export` and "
        "`contrast` to rebuild its report.");
  }
  const io::ScoreFile file(request.folder);
  return write_page(request, [&] { return score_page(file, summarise_scores(file)); });
}

}  // namespace permsea::report
