#include "analyses/enrichment/stored.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyses/values.hpp"
#include "core/names.hpp"
#include "core/notices.hpp"
#include "core/verdict.hpp"
#include "io/record/columns.hpp"
#include "io/record/results_file.hpp"
#include "io/record/stored_notices.hpp"

namespace permsea::analyses {
namespace {

using Names = std::vector<std::string>;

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
  if (file.has_model() || file.h5().has("/ranking/t")) result.fits.t = file.moderated_t(contrast);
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

void read_compact(const io::ResultsFile& file, const Contrasts& contrasts,
                  std::vector<ContrastResult>& results, Names& edges) {
  for_each_run(contrasts, [&](std::span<const io::StoredContrast> group) {
    io::StoredContrast whole = group.front();
    whole.rows.count = group.back().rows.first + group.back().rows.count - whole.rows.first;
    const std::vector<io::StoredRow> rows = file.rows(whole);
    std::ranges::move(file.h5().text("/results/leading_edge", whole.rows),
                      std::back_inserter(edges));
    for (const io::StoredContrast& contrast : group) {
      const auto own =
          std::span(rows).subspan(contrast.rows.first - whole.rows.first, contrast.rows.count);
      results.emplace_back(without_rows(contrast)).rows.assign(own.begin(), own.end());
    }
  });
}

Value table_of(const std::vector<io::Row>& rows, io::Columns columns, Names leading_edges) {
  Value::Record table;
  io::for_each_column(columns, [&](std::string_view name, auto get) {
    if constexpr (std::is_arithmetic_v<decltype(get(rows.front()))>) {
      table.emplace_back(name, column_of(rows, get));
    } else if (name == "leading_edge") {
      table.emplace_back(name, Value{std::exchange(leading_edges, {})});
    } else {
      Value::Labels labels = labels_of(rows, [&](const io::Row& row) { return get(row).value; });
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const SetResult& row = *rows[i].result;
        const bool is_none = name == "group"   ? row.group < 0
                             : name == "theme" ? row.theme < 0
                                               : name == "nes_note" && !std::isnan(row.nes);
        if (is_none) labels.codes[i] = -1;
      }
      table.emplace_back(name, Value{std::move(labels)});
    }
  });
  return {std::move(table)};
}

Value contrast_of(const Contrast& contrast, const ContrastResult& result) {
  Value::Record parts;
  const auto add = [&](const char* name, auto value) {
    parts.emplace_back(name, Value{std::move(value)});
  };
  add("name", contrast.name);
  add("positive", contrast.positive);
  add("negative", contrast.negative);
  add("weight", contrast.weight);
  add("permutations", result.permutations);
  add("exhaustive", result.exhaustive);
  add("rows", std::uint64_t{result.rows.size()});
  add("best", best_first(result.rows));
  add("ranking", result.ranked_genes);
  add("scores", result.ranked_scores);
  add("log_fold_changes", result.fits.log_fold_changes);
  add("t", result.fits.t);
  add("pvals", result.fits.pvals);
  add("padjs", result.fits.padjs);
  add("kept", result.kept);
  add("null_scores", result.null_scores);
  return {std::move(parts)};
}

}  // namespace

Value value_of(const Study& study, const std::vector<ContrastResult>& results,
               const RunRecord& record, io::Columns columns, std::optional<Names> stored_edges) {
  std::vector<io::Row> rows;
  Value::List contrasts;
  Names edges;
  std::vector<std::uint32_t> leading_genes;
  for (const ContrastResult& result : results) {
    contrasts.push_back(contrast_of(study.contrasts[result.contrast], result));
    for (const SetResult& set : result.rows) {
      rows.push_back({&study, &set, result.contrast, 0, {}});
      std::string& edge = edges.emplace_back();
      for (const auto gene : set.leading_edge) edge.append(study.genes[gene]).push_back(',');
      if (!edge.empty()) edge.pop_back();
      std::ranges::copy(set.leading_edge, std::back_inserter(leading_genes));
    }
  }
  Value::Record extra;
  io::for_each_extra_column(
      [&](const char* name, auto get) { extra.emplace_back(name, column_of(rows, get)); });
  extra.emplace_back(
      "verdict", column_of(rows, [](const io::Row& row) { return int(verdict_of(*row.result)); }));

  Value::Record parts = {
      {"analysis", {std::string("enrichment")}},
      {"compact", {stored_edges.has_value()}},
      {"genes", {study.genes}},
      {"sets", {study.sets.names}},
      {"symbols", {study.symbols}},
      {"titles", {study.sets.titles}},
      {"offsets", column_of(study.sets.offsets, [](auto each) { return each; })},
      {"members", {study.sets.members}},
      {"down", column_of(study.sets.down, [](auto each) { return std::uint32_t{each}; })},
      {"settings", value_of(record.settings)},
      {"notices", value_of(record.notices)}};
  parts.emplace_back("table",
                     table_of(rows, columns, std::move(stored_edges).value_or(std::move(edges))));
  parts.emplace_back("leading_genes", Value{std::move(leading_genes)});
  parts.emplace_back("extra", Value{std::move(extra)});
  parts.emplace_back("contrasts", Value{std::move(contrasts)});
  return {std::move(parts)};
}

Value read_matrix(const std::filesystem::path& folder, const std::string& column,
                  const Names& contrasts) {
  const io::ResultsFile file(folder);
  Names sets;
  for (const auto set : file.h5().numbers<std::uint32_t>("/matrix/set"))
    sets.push_back(file.sets().names.at(set));
  std::vector<double> all;
  for_each_run(chosen_contrasts(file, contrasts), [&](std::span<const io::StoredContrast> group) {
    auto values = file.h5().numbers<double>("/matrix/" + column,
                                            io::RowRange{group.front().index, group.size()},
                                            io::RowRange{0, sets.size()});
    if (all.empty()) return all.swap(values);
    all.insert(all.end(), values.begin(), values.end());
  });
  Value::Record matrix = {{"sets", {std::move(sets)}}};
  matrix.emplace_back("values", Value{std::move(all)});
  return {std::move(matrix)};
}

Value read_run(const std::filesystem::path& folder, const Names& contrasts) {
  const io::ResultsFile file(folder);
  Study study;
  study.genes = file.genes();
  study.symbols = file.symbols();
  study.sets = file.sets();
  for (const io::StoredContrast& stored : file.contrasts()) {
    Contrast& contrast = study.contrasts.emplace_back();
    contrast.name = stored.name;
    contrast.positive = stored.positive;
    contrast.negative = stored.negative;
    contrast.weight = stored.weight;
    contrast.part = stored.part;
  }
  std::vector<ContrastResult> results;
  std::optional<Names> edges;
  const Contrasts chosen = chosen_contrasts(file, contrasts);
  if (file.is_compact()) {
    read_compact(file, chosen, results, edges.emplace());
  } else {
    for (const io::StoredContrast& contrast : chosen)
      results.push_back(read_result(file, contrast));
  }
  return value_of(study, results, {{}, file.settings(), {}, io::notices_in(file.h5()).notices},
                  file.columns(), std::move(edges));
}

}  // namespace permsea::analyses
