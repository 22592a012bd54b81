#include "nulls/hypergeometric/tester.hpp"

#include <algorithm>
#include <numeric>

#include "nulls/common/groups.hpp"
#include "nulls/common/themes.hpp"
#include "nulls/hypergeometric/tail.hpp"
#include "study/vectors.hpp"

namespace permsea::nulls {
namespace {

/// Fills the p-values of `rows`, which are in order of their sets' sizes. Returns each row's place
/// among the distinct p-values, from the smallest. These are few, as they depend only on the
/// counts.
std::vector<std::uint32_t> give_p_values(std::span<OverlapRow> rows) {
  constexpr std::uint32_t not_met = UINT32_MAX;
  std::vector<TailProbability> outcomes;
  std::vector<std::uint32_t> outcome_of_row;
  outcome_of_row.reserve(rows.size());
  for (auto row = rows.begin(); row != rows.end();) {
    const OverlapCounts first = row->counts;
    const HypergeometricTail tail(first.background, first.list, first.set);
    std::vector<std::uint32_t> outcome_of_overlap(std::min(first.list, first.set) + 1, not_met);
    for (; row != rows.end() && row->counts.set == first.set; ++row) {
      std::uint32_t& outcome = outcome_of_overlap[row->counts.both];
      if (outcome == not_met) {
        outcome = outcomes.size();
        outcomes.push_back(tail.at_least(row->counts.both));
      }
      row->pval = outcomes[outcome].pval;
      row->log10_pval = outcomes[outcome].log10_pval;
      outcome_of_row.push_back(outcome);
    }
  }

  const auto key = [&](std::uint32_t i) {
    return std::pair(outcomes[i].pval, outcomes[i].log10_pval);
  };
  const std::vector<std::uint32_t> order = study::order_by(outcomes.size(), key);
  std::vector<std::uint32_t> places(outcomes.size());
  for (std::size_t i = 1; i < order.size(); ++i)
    places[order[i]] = key(order[i]) == key(order[i - 1]) ? places[order[i - 1]] : i;
  for (std::uint32_t& outcome : outcome_of_row) outcome = places[outcome];
  return outcome_of_row;
}

/// By their `places`, and then by set, as a counting sort.
std::vector<OverlapRow> best_first(const std::vector<OverlapRow>& rows,
                                   const std::vector<std::uint32_t>& places,
                                   const ListStudy& study) {
  std::vector<std::uint32_t> next(rows.size());
  for (const std::uint32_t place : places) ++next[place];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  std::vector<std::uint32_t> row_of_set(study.sets.names.size());
  for (std::uint32_t row = 0; row < rows.size(); ++row) row_of_set[rows[row].set] = row;
  std::vector<OverlapRow> sorted(rows.size());
  for (const std::uint32_t set : study.tested_sets)
    sorted[next[places[row_of_set[set]]]++] = rows[row_of_set[set]];
  return sorted;
}

/// The genes that a set shares with the list stand for its leading edge.
void give_themes(ListResult& result) {
  std::vector<SetResult> significant;
  for (const OverlapRow& row : result.rows) {
    if (row.padj > significant_padj) continue;
    const auto genes = result.genes_of(row);
    SetResult& set = significant.emplace_back();
    set.set = row.set;
    set.padj = row.padj;
    set.leading_edge.assign(genes.begin(), genes.end());
  }
  group_sets(significant);
  find_themes(significant);
  auto next = significant.begin();
  for (OverlapRow& row : result.rows) {
    if (row.padj <= significant_padj) row.theme = next++->theme;
  }
}

}  // namespace

OverlapTester::OverlapTester(const ListStudy& study, Adjust adjust)
    : study_(study),
      by_size_(study.tested_sets),
      places_of_gene_(study.genes.size()),
      family_of_set_(study.sets.names.size()) {
  std::ranges::stable_sort(by_size_, {},
                           [&](std::uint32_t set) { return study.sets.members_of(set).size(); });
  NameIndex families;
  for (std::uint32_t place = 0; place < by_size_.size(); ++place) {
    const std::uint32_t set = by_size_[place];
    for (const std::uint32_t gene : study.sets.members_of(set))
      places_of_gene_[gene].push_back(place);
    family_of_set_[set] = families.add(adjust == Adjust::pooled ? "" : study.sets.collections[set]);
    family_sizes_.resize(families.size());
    ++family_sizes_[family_of_set_[set]];
  }
}

ListResult OverlapTester::count(std::span<const std::uint32_t> genes) const {
  std::vector<std::uint32_t> overlaps(by_size_.size());
  for (const std::uint32_t gene : genes) {
    for (const std::uint32_t place : places_of_gene_[gene]) ++overlaps[place];
  }
  ListResult result;
  result.rows.reserve(by_size_.size());
  std::vector<std::size_t> next_gene;
  next_gene.reserve(by_size_.size());
  std::size_t total = 0;
  for (std::size_t place = 0; place < by_size_.size(); ++place) {
    const std::uint32_t set = by_size_[place];
    const OverlapCounts counts = {std::uint32_t(study_.genes.size()), std::uint32_t(genes.size()),
                                  std::uint32_t(study_.sets.members_of(set).size()),
                                  overlaps[place]};
    result.rows.push_back({.set = set, .counts = counts, .first_gene = total});
    next_gene.push_back(total);
    total += overlaps[place];
  }
  result.genes.resize(total);
  for (const std::uint32_t gene : genes) {
    for (const std::uint32_t place : places_of_gene_[gene]) result.genes[next_gene[place]++] = gene;
  }
  return result;
}

/// Benjamini and Hochberg's rule, within each family. `rows` are best first.
void OverlapTester::adjust(std::span<OverlapRow> rows) const {
  std::vector<std::uint32_t> ranks = family_sizes_;
  std::vector<double> least(ranks.size(), 1);
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
    const std::uint32_t family = family_of_set_[row->set];
    least[family] = std::min(least[family], row->pval * family_sizes_[family] / ranks[family]--);
    row->padj = std::max(least[family], row->pval);
  }
}

ListResult OverlapTester::test(std::size_t list) const {
  ListResult result = count(study_.contrasts[list].genes);
  const std::vector<std::uint32_t> places = give_p_values(result.rows);
  result.rows = best_first(result.rows, places, study_);
  adjust(result.rows);
  give_themes(result);
  return result;
}

}  // namespace permsea::nulls
