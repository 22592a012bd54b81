#include "study/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "study/gene_rows.hpp"
#include "study/match.hpp"
#include "study/selection.hpp"

namespace permsea::study {
namespace {

/// The sets of a fit size. Throws InputError if there is none.
Numbers choose_sets(const Study& study, const Assembly& assembly, CellStudy& cells) {
  Contrast all_genes;
  all_genes.scores.resize(study.genes.size());
  Selection selection = select_sets(study, all_genes, assembly.options);
  std::string causes;
  for (const LeftOut reason : reasons) {
    const Names names = sets_left_out(study, selection.left_out, reason);
    if (names.empty()) continue;
    causes +=
        fmt::format("{}{} with {} ({})", causes.empty() ? "" : "; ", with_commas(names.size()),
                    reason_text(reason, assembly.options), examples(names));
  }
  if (selection.tested.empty()) {
    throw InputError(fmt::format("{}: no set can be scored: {}", cells.origin, causes),
                     "For short signatures, lower `min_size`. Check that data and sets name genes "
                     "alike.");
  }
  for (const LeftOutSet& set : selection.left_out)
    cells.left_out.push_back(study.sets.names[set.set]);
  if (!causes.empty()) {
    assembly.notices.note("sets-left-out", {},
                          fmt::format("{} of {} left out: {}", with_commas(cells.left_out.size()),
                                      counted(study.sets.names.size(), "set"), causes));
  }
  return std::move(selection.tested);
}

}  // namespace

Names map_features(Matrix matrix, std::span<const std::uint32_t> passed_over, Assembly& assembly,
                   CellStudy& cells) {
  cells.origin = matrix.origin;
  cells.rules.stand_ins.assign(matrix.ids.size(), unmatched);
  cells.rules.ids.resize(matrix.ids.size());
  Numbers kept;
  Names ids;
  for (std::uint32_t feature = 0; feature < matrix.ids.size(); ++feature) {
    if (std::ranges::binary_search(passed_over, feature)) continue;
    kept.push_back(feature);
    ids.push_back(std::move(matrix.ids[feature]));
  }
  const GeneRows rows(ids, assembly, cells.origin, assembly.notices);
  rows.warn_of_repeats(assembly.notices);
  cells.rules.collapse = rows.collapse();
  cells.rules.duplicates = rows.duplicates();
  for (std::size_t row = 0; row < kept.size(); ++row) cells.rules.ids[kept[row]] = rows.id_of(row);
  for (std::size_t gene = 0; gene < rows.genes().size(); ++gene) {
    const Numbers own = picked(kept, rows.rows_of(gene));
    cells.features.push_back(own[0]);
    for (const std::uint32_t feature : own) cells.rules.stand_ins[feature] = own[0];
    if (own.size() > 1) cells.rules.merged.push_back(own);
  }
  assembly.named.push_back({cells.origin, {}, rows.genes()});
  return rows.genes();
}

CellStudy assemble_cells(Tables tables, std::span<const std::uint32_t> passed_over,
                         const ScoreOptions& options, Notices& notices) {
  Options shared;
  shared.min_size = options.min_size;
  shared.max_size = options.max_size;
  shared.collapse = options.collapse;
  shared.duplicates = options.duplicates;
  shared.match = options.match;
  shared.signs = options.signs;
  Assembly assembly = {{Mode::phenotype},     shared, 1, notices, std::move(tables.sets),
                       std::move(tables.chip)};

  CellStudy cells;
  Study study;
  study.genes = map_features(std::move(tables.expression), passed_over, assembly, cells);
  match_sets(assembly, study);
  for (const std::uint32_t index : choose_sets(study, assembly, cells)) {
    SignedSet& set = cells.sets.emplace_back();
    set.name = study.sets.names[index];
    set.description = study.sets.descriptions[index];
    const auto members = study.sets.members_of(index);
    const auto down = study.sets.down_of(index);
    for (std::size_t i = 0; i < members.size(); ++i)
      (down.empty() || down[i] == 0 ? set.up : set.down).push_back(members[i]);
  }
  return cells;
}

CellCleaner::CellCleaner(const FeatureRules& rules)
    : rules_(rules),
      merged_gene_(rules.stand_ins.size(), unmatched),
      by_feature_(rules.stand_ins.size()),
      is_listed_(rules.stand_ins.size()) {
  for (std::uint32_t feature = 0; feature < rules.stand_ins.size(); ++feature)
    keeps_all_ = keeps_all_ && rules.stand_ins[feature] == feature;
  for (std::uint32_t gene = 0; gene < rules.merged.size(); ++gene)
    merged_gene_[rules.merged[gene][0]] = gene;
}

bool CellCleaner::ascends(std::span<const std::int32_t> features) {
  std::int32_t descents = 0;
  for (std::size_t i = 1; i < features.size(); ++i)
    descents |= features[i - 1] >= features[i] ? 1 : 0;
  return descents == 0;
}

void CellCleaner::merge(std::span<const std::int32_t> features) {
  features_.clear();
  for (std::size_t i = 0; i < features.size(); ++i) {
    by_feature_[features[i]] += values_[i];
    const std::uint32_t stand_in = rules_.stand_ins[features[i]];
    if (stand_in != unmatched && std::exchange(is_listed_[stand_in], 1) == 0)
      features_.push_back(static_cast<std::int32_t>(stand_in));
  }
  const auto merged = [&](const Numbers& own) {
    merging_.clear();
    for (const std::uint32_t feature : own) merging_.push_back(by_feature_[feature]);
    return merge_gene(own, rules_.ids, merging_, rules_.duplicates, rules_.collapse);
  };
  values_.clear();
  for (const std::int32_t feature : features_) {
    const std::uint32_t gene = merged_gene_[feature];
    values_.push_back(gene == unmatched ? by_feature_[feature] : merged(rules_.merged[gene]));
    is_listed_[feature] = 0;
  }
  for (const std::int32_t feature : features) by_feature_[feature] = 0;
}

}  // namespace permsea::study
