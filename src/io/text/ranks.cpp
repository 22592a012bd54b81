#include "io/text/ranks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/names.hpp"
#include "core/parallel.hpp"
#include "io/text/table.hpp"

namespace permsea::io {
namespace {

using Columns = std::vector<std::size_t>;

std::optional<std::size_t> fold_change_column(const Layout& layout) {
  return layout.find({"log2foldchange", "logfc", "log2fc", "avglog2fc", "avglogfc", "logfoldchange",
                      "logfoldchanges", "lfc", "avgdiff"});
}

std::optional<std::size_t> p_value_column(const Layout& layout) {
  return layout.find({"pvalue", "pval", "pvals", "p"});
}

std::size_t detect_score(const TextFile& file, const Layout& layout, const Columns& numeric) {
  if (numeric.size() == 1) return numeric[0];
  for (const auto column : {layout.find({"stat"}), layout.find({"t"}), fold_change_column(layout),
                            layout.find({"score", "scores", "statistic", "metric"})}) {
    if (column) return *column;
  }
  throw file.error(
      fmt::format("cannot tell which column is the score: {}", layout.names_of(numeric)),
      "Name one with --score-column, or test each of them with --all-columns.");
}

/// One column for each list or, for signed-p, the fold change and the p-value.
Columns score_columns(const TextFile& file, const Layout& layout, const InputOptions& options,
                      const Columns& numeric) {
  std::optional<std::size_t> named;
  if (!options.score_column.empty()) {
    named = named_column(file, layout, options.score_column, "--score-column");
  }
  if (options.score == "signed-p") {
    const auto sign = fold_change_column(layout);
    const auto p = named ? named : p_value_column(layout);
    if (sign && p) return {*sign, *p};
    throw file.error(
        fmt::format("--score signed-p finds no column of {}",
                    sign ? "p-values" : "log fold changes"),
        "Head the columns logFC and pvalue, or name the p-values with --score-column.");
  }
  if (named) return {*named};
  if (numeric.empty()) {
    throw file.error("no column holds scores",
                     "Give a gene and a number on each line, or only genes, the best first.");
  }
  return options.all_columns ? numeric : Columns{detect_score(file, layout, numeric)};
}

/// Rows of (fold change, p) to sign x -log10 p. A p of 0 lands within 1 beyond the smallest other
/// p, further for a larger change.
std::vector<double> signed_p(const TextFile& file, const Table& table, const Columns& rows) {
  double strongest = 0;
  for (const std::size_t row : rows) {
    const double p = table.values[2 * row + 1];
    if (p < 0 || p > 1) {
      throw file.error(fmt::format("the p-value of {} is {}", table.texts[0][row], p),
                       "Name a column of values from 0 to 1 with --score-column.");
    }
    if (p > 0) strongest = std::max(strongest, -std::log10(p));
  }
  std::vector<double> scores;
  for (const std::size_t row : rows) {
    const double change = table.values[2 * row];
    const double p = table.values[2 * row + 1];
    const double size = p == 0 ? strongest + 1 - 1 / (1 + std::abs(change)) : -std::log10(p);
    scores.push_back(change > 0 ? size : change < 0 ? -size : change * size);
  }
  return scores;
}

void note_zero_p(const TextFile& file, const Table& table) {
  std::vector<std::string> genes;
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (table.values[2 * row + 1] == 0) genes.push_back(table.texts[0][row]);
  }
  if (genes.empty()) return;
  file.note("zero-p-values",
            fmt::format("{} with p = 0 placed just beyond the smallest other p, by fold change: {}",
                        counted(genes.size(), "gene"), examples(genes)));
}

RankTable read_order(TextFile& file, const Layout& layout, std::size_t genes) {
  Table table = read_table(file, layout, {genes}, {}, 1);
  ScoreColumn list = {stem_of(file.name(), "ranks"), 0, {}, {}};
  for (std::size_t row = 0; row < table.rows; ++row) list.scores.push_back(table.rows - row);
  file.note("ordered-list",
            "there are no scores, so it is an ordered list, top first, scored unweighted");
  return {std::move(table.texts[0]), {list}, true};
}

/// Each number column of `table` as a list.
RankTable by_column(Table table, const std::vector<std::string>& names, unsigned threads) {
  RankTable ranks = {std::move(table.texts[0]), std::vector<ScoreColumn>(names.size()), false};
  constexpr std::size_t together = 32;  // So that each visit to a row takes whole cache lines.
  parallel_for((names.size() + together - 1) / together, threads, [&](std::size_t task, unsigned) {
    const std::size_t end = std::min(names.size(), (task + 1) * together);
    for (std::size_t list = task * together; list < end; ++list) {
      ranks.lists[list] = {names[list], 0, std::vector<double>(table.rows), table.flaws[list]};
    }
    for (std::size_t row = 0; row < table.rows; ++row) {
      for (std::size_t list = task * together; list < end; ++list) {
        ranks.lists[list].scores[row] = table.values[row * names.size() + list];
      }
    }
  });
  return ranks;
}

/// A list for each name in the second text column of `table`, or one called `name` without it.
RankTable by_cluster(const TextFile& file, Table table, const std::string& name, bool is_signed_p) {
  table.require_flawless();
  if (is_signed_p) note_zero_p(file, table);
  std::map<std::string, Columns> clusters;
  for (std::size_t row = 0; row < table.rows; ++row) {
    clusters[table.texts.size() > 1 ? table.texts[1][row] : name].push_back(row);
  }
  RankTable ranks;
  for (const auto& [cluster, rows] : clusters) {
    ScoreColumn list = {cluster.empty() ? "NA" : cluster, ranks.ids.size(), {}, {}};
    if (is_signed_p) list.scores = signed_p(file, table, rows);
    for (const std::size_t row : rows) {
      ranks.ids.push_back(std::move(table.texts[0][row]));
      if (!is_signed_p) list.scores.push_back(table.values[row]);
    }
    ranks.lists.push_back(std::move(list));
  }
  return ranks;
}

/// The column that parts a long table, as from Seurat's FindAllMarkers or scanpy, into lists.
std::optional<std::size_t> cluster_column(const Layout& layout) {
  if (const auto cluster = layout.find({"cluster"})) return cluster;
  return layout.find({"logfoldchanges"}) ? layout.find({"group"}) : std::nullopt;
}

}  // namespace

RankTable read_ranks(TextFile& file, const InputOptions& options, const GeneColumn& genes,
                     unsigned threads) {
  const Layout layout = read_layout(file, detect_delimiter(file), Header::detect);
  Columns texts = {gene_column(file, layout, genes)};
  Columns numeric = value_columns(layout, texts[0]);
  const bool is_signed_p = options.score == "signed-p";
  const auto filled = std::ranges::count_if(layout.columns, [](const Column& column) {
    return column.holds == Column::Holds::text || column.holds == Column::Holds::numbers;
  });
  if (filled <= 1 && numeric.empty() && options.score_column.empty() && !is_signed_p) {
    return read_order(file, layout, texts[0]);
  }

  const auto cluster = cluster_column(layout);
  if (cluster) {
    texts.push_back(*cluster);
    std::erase(numeric, *cluster);
    if (options.all_columns) {
      throw file.error(fmt::format("it has one list for each {}, so --all-columns does not apply",
                                   layout.name_of(*cluster)),
                       "Leave --all-columns out.");
    }
  }
  const Columns scores = score_columns(file, layout, options, numeric);
  if (layout.columns.size() > 2 || layout.has_header) {
    file.note("chosen-columns",
              fmt::format(
                  "genes from {}, scores from {}{}", layout.name_of(texts[0]),
                  is_signed_p ? fmt::format("sign({}) x -log10({})", layout.name_of(scores[0]),
                                            layout.name_of(scores[1]))
                  : scores.size() == 1 ? layout.name_of(scores[0])
                                       : fmt::format("{} columns ({})", with_commas(scores.size()),
                                                     layout.names_of(scores)),
                  cluster ? ", one list for each " + layout.name_of(*cluster) : ""));
  }
  if (options.all_columns) note_unused(file, layout, texts[0], scores);

  Table table = read_table(file, layout, texts, scores, threads);
  refuse_row_numbers(file, table.texts[0], genes);
  std::vector<std::string> names = {stem_of(file.name(), "ranks")};
  if (cluster || is_signed_p) return by_cluster(file, std::move(table), names[0], is_signed_p);
  if (options.all_columns || !options.score_column.empty()) {
    names.clear();
    for (const std::size_t column : scores) names.push_back(layout.name_of(column));
  }
  return by_column(std::move(table), names, threads);
}

}  // namespace permsea::io
