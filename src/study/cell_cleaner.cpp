#include <utility>

#include "study/cells.hpp"
#include "study/gene_rows.hpp"
#include "study/match.hpp"

namespace permsea::study {

CellCleaner::CellCleaner(const FeatureRules& rules)
    : rules_(rules),
      merged_gene_(rules.stand_ins.size(), unmatched),
      by_feature_(rules.stand_ins.size()),
      is_listed_(rules.stand_ins.size()) {
  for (std::uint32_t feature = 0; feature < rules.stand_ins.size(); ++feature)
    keeps_all_ = keeps_all_ && rules.stand_ins[feature] == feature;
  if (rules.merged.empty()) return;

  Chip chip;
  for (std::size_t i = 0; i < rules.merged.size(); ++i) {
    if (chip.probes.add(rules.merged_ids[i]) == chip.genes.size())
      chip.genes.push_back(rules.merged_genes[i]);
  }
  Options options;
  options.collapse = rules.collapse;
  options.duplicates = rules.duplicates;
  Notices already_given;
  const Assembly assembly = {{Mode::phenotype}, options, 1, already_given, {}, std::move(chip)};
  merger_ = std::make_unique<GeneRows>(rules.merged_ids, assembly, "", already_given);
  for (std::size_t i = 0; i < rules.merged.size(); ++i)
    merged_gene_[rules.stand_ins[rules.merged[i]]] = merger_->gene_of(i);
}

CellCleaner::~CellCleaner() = default;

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
  const auto value_of = [&](std::size_t row) { return by_feature_[rules_.merged[row]]; };
  values_.clear();
  for (const std::int32_t feature : features_) {
    const std::uint32_t gene = merged_gene_[feature];
    values_.push_back(gene == unmatched ? by_feature_[feature]
                                        : merger_->merged(gene, value_of, merging_));
    is_listed_[feature] = 0;
  }
  for (const std::int32_t feature : features) by_feature_[feature] = 0;
}

}  // namespace permsea::study
