#include "study/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/sort_distinct.hpp"
#include "study/gene_rows.hpp"
#include "study/match.hpp"
#include "study/selection.hpp"

namespace permsea::study {
namespace {

/// `kept` has the feature that each row of `rows` is.
void set_rules(const GeneRows& rows, const Names& ids, const Numbers& kept, CellStudy& cells) {
  for (std::size_t gene = 0; gene < rows.genes().size(); ++gene) {
    const auto own = rows.rows_of(gene);
    cells.features.push_back(kept[own[0]]);
    for (const std::uint32_t row : own) {
      cells.rules.stand_ins[kept[row]] = kept[own[0]];
      if (own.size() == 1) break;
      cells.rules.merged.push_back(kept[row]);
      cells.rules.merged_ids.push_back(ids[row]);
      cells.rules.merged_genes.push_back(rows.genes()[gene]);
    }
  }
}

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
  cells.rules.collapse =
      assembly.options.collapse.value_or(assembly.usual_collapse.value_or(Merge::max));
  cells.rules.duplicates = assembly.options.duplicates.value_or(cells.rules.collapse);
  Numbers kept;
  Names ids;
  for (std::uint32_t feature = 0; feature < matrix.ids.size(); ++feature) {
    if (std::ranges::binary_search(passed_over, feature)) continue;
    kept.push_back(feature);
    ids.push_back(std::move(matrix.ids[feature]));
  }
  const GeneRows rows(ids, assembly, cells.origin, assembly.notices);
  rows.warn_of_repeats(assembly.notices);
  set_rules(rows, ids, kept, cells);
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

}  // namespace permsea::study
