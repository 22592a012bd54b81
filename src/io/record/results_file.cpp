#include "io/record/results_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/collection.hpp"
#include "core/portable_math.hpp"
#include "io/record/layout.hpp"
#include "io/record/settings.hpp"
#include "io/record/shared_parts.hpp"
#include "permsea/error.hpp"

namespace permsea::io {
namespace {

std::filesystem::path existing_results(const std::filesystem::path& folder) {
  std::error_code error;
  if (!std::filesystem::exists(folder / results_name, error)) {
    throw InputError(fmt::format("there is no {} in {}", results_name, folder.string()),
                     "Name the `out` folder of a run that has finished.");
  }
  return folder / results_name;
}

template <class Item, class Value, class Owner>
void fill(std::vector<Item>& items, Value Owner::*member, const H5Reader& h5,
          const std::string& path, std::size_t first = 0) {
  const RowRange range = {first, items.size()};
  const auto assign = [&](const auto& values) {
    for (std::size_t i = 0; i < items.size(); ++i) items[i].*member = values[i];
  };
  if constexpr (std::is_same_v<Value, std::string>) {
    assign(h5.text(path, range));
  } else {
    assign(h5.numbers<std::conditional_t<std::is_same_v<Value, bool>, std::uint8_t, Value>>(path,
                                                                                            range));
  }
}

}  // namespace

Ranking::Ranking(std::vector<std::uint32_t> genes, std::vector<double> scores,
                 std::size_t all_genes, bool uses_signs)
    : uses_signs_(uses_signs),
      genes_(std::move(genes)),
      scores_(std::move(scores)),
      rank_of_gene_(all_genes, not_listed) {
  for (std::uint32_t rank = 0; rank < genes_.size(); ++rank) rank_of_gene_[genes_[rank]] = rank;
}

PlacedMembers Ranking::place(const GeneSets& sets, const StoredRow& row) const {
  return place_members(sets, row.set, uses_signs_, rank_of_gene_, genes_.size());
}

std::vector<std::uint32_t> Ranking::leading_edge(const GeneSets& sets, const StoredRow& row) const {
  auto edge = place(sets, row).genes;
  if (row.at_bottom()) std::ranges::reverse(edge);
  edge.resize(std::min<std::size_t>(edge.size(), row.leading_edge_size));
  return edge;
}

ResultsFile::ResultsFile(const std::filesystem::path& folder)
    : h5_(existing_results(folder), results_format_version,
          "Run the analysis again with `overwrite`, or put back a good copy."),
      settings_(read_settings(h5_)),
      compact_(h5_.has("/matrix")),
      has_themes_(h5_.has("/results/theme_index")),
      robust_(h5_.has("/contrasts/scale")) {
  read_names(h5_, study_);
  const std::size_t count = sets().names.size();
  // Version 0.1 kept no collections, and no themes.
  study_.sets.collections = h5_.has("/sets/collection")
                                ? h5_.text("/sets/collection", RowRange{0, count})
                                : std::vector<std::string>(count, unnamed_collection);
  if (h5_.has("/sets/down"))
    study_.sets.down = h5_.numbers<std::uint8_t>("/sets/down", RowRange{0, sets().members.size()});
  if (compact_) matrix_sets_ = read_indices(h5_, "/matrix/set", count);
  read_contrasts();
}

void ResultsFile::read_contrasts() {
  const std::size_t count = h5_.rows("/contrasts/name");
  h5_.require(count > 0, "/contrasts/name");
  contrasts_.resize(count);
  fill(contrasts_, &StoredContrast::name, h5_, "/contrasts/name");
  fill(contrasts_, &StoredContrast::positive, h5_, "/contrasts/positive");
  fill(contrasts_, &StoredContrast::negative, h5_, "/contrasts/negative");
  fill(contrasts_, &StoredContrast::weight, h5_, "/contrasts/weight");
  fill(contrasts_, &StoredContrast::permutations, h5_, "/contrasts/permutations");
  fill(contrasts_, &StoredContrast::exhaustive, h5_, "/contrasts/exhaustive");
  if (h5_.has("/contrasts/further"))
    fill(contrasts_, &StoredContrast::further, h5_, "/contrasts/further");
  if (h5_.has("/contrasts/ranked_by"))
    fill(contrasts_, &StoredContrast::ranked_by, h5_, "/contrasts/ranked_by");
  if (columns().split) fill(contrasts_, &StoredContrast::part, h5_, "/contrasts/split");
  if (h5_.has("/contrasts/joint"))
    fill(contrasts_, &StoredContrast::is_joint, h5_, "/contrasts/joint");
  if (robust_) {
    const auto scales = h5_.text("/contrasts/scale", RowRange{0, count});
    for (std::size_t i = 0; i < count; ++i)
      contrasts_[i].scale = scales[i] == scale_names.front() ? Scale::t : Scale::unknown;
  }
  const auto rows = read_offsets(h5_, "/contrasts/row_offsets", count, "/results/es");
  const auto ranks = compact_ ? h5_.numbers<std::uint64_t>("/contrasts/genes", RowRange{0, count})
                              : read_offsets(h5_, "/ranking/offsets", count, "/ranking/gene");
  for (std::size_t i = 0; i < count; ++i) {
    contrasts_[i].index = i;
    contrasts_[i].rows = {rows[i], rows[i + 1] - rows[i]};
    contrasts_[i].ranking =
        compact_ ? RowRange{0, ranks[i]} : RowRange{ranks[i], ranks[i + 1] - ranks[i]};
  }
}

std::vector<std::vector<StoredRow>> ResultsFile::brief_rows(
    std::span<const StoredContrast> neighbours) const {
  const RowRange last = neighbours.back().rows;
  const RowRange all = {neighbours.front().rows.first,
                        last.first + last.count - neighbours.front().rows.first};
  const auto set_indices = read_indices(h5_, "/results/set_index", sets().names.size(), all);
  const auto sizes = h5_.numbers<std::uint32_t>("/results/size", all);
  const auto es = h5_.numbers<double>("/results/es", all);
  const auto nes = h5_.numbers<double>("/results/nes", all);
  const auto log10_pvals = h5_.numbers<double>("/results/log10_pval", all);
  const auto padjs = h5_.numbers<double>("/results/padj", all);
  const auto robust_padjs = robust_ ? h5_.numbers<double>("/results/padj_robust", all)
                                    : std::vector(all.count, std::nan(""));
  const auto fdrs = h5_.numbers<double>("/results/fdr", all);
  const auto fwers = h5_.numbers<double>("/results/fwer", all);
  const auto groups = h5_.numbers<std::int32_t>("/results/group_index", all);
  const auto themes = has_themes_ ? h5_.numbers<std::int32_t>("/results/theme_index", all) : groups;
  const auto is_known = [&](std::int32_t set) { return set < std::ssize(sets().names); };
  h5_.require(std::ranges::all_of(groups, is_known) && std::ranges::all_of(themes, is_known),
              "/results/set_index");

  std::vector<std::vector<StoredRow>> each;
  std::size_t i = 0;
  for (const StoredContrast& contrast : neighbours) {
    for (StoredRow& row : each.emplace_back(contrast.rows.count)) {
      row.set = set_indices[i];
      row.size = sizes[i];
      row.es = es[i];
      row.nes = nes[i];
      row.log10_pval = log10_pvals[i];
      row.padj = padjs[i];
      row.padj_robust = robust_padjs[i];
      row.fdr = fdrs[i];
      row.fwer = fwers[i];
      row.group = groups[i];
      row.theme = themes[i++];
    }
  }
  return each;
}

std::vector<StoredRow> ResultsFile::tested_rows(const StoredContrast& contrast) const {
  return std::move(tested_rows(std::span(&contrast, 1)).front());
}

std::vector<std::vector<StoredRow>> ResultsFile::tested_rows(
    std::span<const StoredContrast> contrasts) const {
  std::vector<std::vector<StoredRow>> each;
  while (each.size() < contrasts.size()) {
    const auto rest = contrasts.subspan(each.size());
    std::size_t count = 1;
    while (count < rest.size() && rest[count].index == rest.front().index + count) ++count;
    std::ranges::move(brief_rows(rest.first(count)), std::back_inserter(each));
  }
  for (std::size_t i = 0; compact_ && i < each.size(); ++i)
    add_insignificant(contrasts[i], each[i]);
  return each;
}

void ResultsFile::add_insignificant(const StoredContrast& contrast,
                                    std::vector<StoredRow>& rows) const {
  const auto cells_of = [&](const char* path) {
    return h5_.numbers<double>(path, RowRange{contrast.index, 1}, RowRange{0, matrix_sets_.size()});
  };
  const auto es = cells_of("/matrix/es");
  const auto nes = cells_of("/matrix/nes");
  const auto pval = cells_of("/matrix/pval");
  const auto padj = cells_of("/matrix/padj");
  const auto padj_robust =
      robust_ ? cells_of("/matrix/padj_robust") : std::vector(padj.size(), std::nan(""));
  std::vector<bool> has_row(sets().names.size());
  for (const StoredRow& row : rows) has_row[row.set] = true;
  std::vector<std::pair<double, std::size_t>> others;
  for (std::size_t column = 0; column < pval.size(); ++column) {
    if (!std::isnan(pval[column]) && !has_row[matrix_sets_[column]])
      others.emplace_back(pval[column], column);
  }
  std::ranges::sort(others);
  for (const auto& [p, column] : others) {
    StoredRow& row = rows.emplace_back();
    row.set = matrix_sets_[column];
    row.size = contrast.ranking.count == genes().size() ? sets().members_of(row.set).size() : 0;
    row.es = es[column];
    row.nes = nes[column];
    row.log10_pval = portable_log10(p);
    row.padj = padj[column];
    row.padj_robust = padj_robust[column];
    row.fdr = row.fwer = std::nan("");
  }
  h5_.require(!rows.empty(), "/matrix/pval");
}

void ResultsFile::require_full(const std::string& purpose) const {
  if (!compact_) return;
  throw InputError(
      fmt::format("{} needs the ranked lists, which compact results do not keep", purpose),
      "Run the list that you want alone: name it with `score_column`, leave out `compact` "
      "and `all_columns`, and choose another `out`. It gives the same numbers.");
}

std::vector<StoredRow> ResultsFile::rows(const StoredContrast& contrast) const {
  auto rows = std::move(brief_rows(std::span(&contrast, 1)).front());
  const std::size_t first = contrast.rows.first;
  fill(rows, &StoredRow::pval, h5_, "/results/pval", first);
  if (robust_) fill(rows, &StoredRow::pval_robust, h5_, "/results/pval_robust", first);
  if (columns().screen) fill(rows, &StoredRow::padj_screen, h5_, "/results/padj_screen", first);
  fill(rows, &StoredRow::pval_log2err, h5_, "/results/pval_log2err", first);
  fill(rows, &StoredRow::n_extreme, h5_, "/results/n_extreme", first);
  fill(rows, &StoredRow::n_same_sign, h5_, "/results/n_same_sign", first);
  fill(rows, &StoredRow::rank_at_max, h5_, "/results/rank_at_max", first);
  if (!compact_) fill(rows, &StoredRow::null_row, h5_, "/results/null_row", first);
  fill(rows, &StoredRow::leading_edge_size, h5_, "/results/leading_edge_size", first);
  const auto methods = h5_.text("/results/pval_method", contrast.rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto* const method = std::ranges::find(pval_method_names, methods[i]);
    h5_.require(method != pval_method_names.end(), "/results/pval_method");
    rows[i].pval_method = static_cast<PvalMethod>(method - pval_method_names.begin());
  }
  return rows;
}

Ranking ResultsFile::ranking(const StoredContrast& contrast) const {
  require_full("a plot");
  auto scores = h5_.numbers<double>("/ranking/score", contrast.ranking);
  h5_.require(scores.size() > 1 &&
                  std::ranges::none_of(scores, [](double score) { return std::isnan(score); }),
              "/ranking/score");
  return {read_indices(h5_, "/ranking/gene", genes().size(), contrast.ranking), std::move(scores),
          genes().size(), !contrast.is_joint};
}

std::vector<double> ResultsFile::moderated_t(const StoredContrast& contrast) const {
  return h5_.numbers<double>(h5_.has("/ranking/t") ? "/ranking/t" : "/ranking/score",
                             contrast.ranking);
}

}  // namespace permsea::io
