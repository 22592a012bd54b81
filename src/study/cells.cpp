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

using Names = std::vector<std::string>;
using Numbers = std::vector<std::uint32_t>;

/// Takes the + or - off each member that is not the name of a gene as it stands. Returns the down
/// members of each set that has any, as numbers in the new `collection.ids`.
std::map<std::string, Numbers> take_signs(Collection& collection, const NameIndex& genes) {
  const auto is_signed = [&](const std::string& id) {
    return id.size() > 1 && (id.back() == '+' || id.back() == '-') && !genes.find(id);
  };
  const auto has_down = [](const ListedSet& set) { return !set.down.empty(); };
  if (std::ranges::none_of(collection.ids.names(), is_signed) &&
      std::ranges::none_of(collection.sets, has_down))
    return {};
  const NameIndex listed = std::exchange(collection.ids, {});
  Numbers renumbered;
  std::vector<bool> is_down;
  for (const std::string& id : listed.names()) {
    renumbered.push_back(collection.ids.add(is_signed(id) ? id.substr(0, id.size() - 1) : id));
    is_down.push_back(is_signed(id) && id.back() == '-');
  }

  std::map<std::string, Numbers> down_members;
  for (ListedSet& set : collection.sets) {
    Numbers up;
    Numbers down;
    sort_distinct(set.down);
    for (std::uint32_t& member : set.members) {
      (is_down[member] || std::ranges::binary_search(set.down, member) ? down : up)
          .push_back(renumbered[member]);
      member = renumbered[member];
    }
    sort_distinct(down);
    const std::string where = fmt::format("{}:{}: set {}", set.origin, set.line, set.name);
    for (const std::uint32_t member : up) {
      if (!std::ranges::binary_search(down, member)) continue;
      throw InputError(
          fmt::format("{} has {} both up and down", where, collection.ids.names()[member]),
          "Remove one of the two.");
    }
    if (down_members.emplace(set.name, down).first->second != down) {
      throw InputError(where + " is already defined, with other down members",
                       "Rename one of the two, or remove it.");
    }
  }
  std::erase_if(down_members, [](const auto& set) { return set.second.empty(); });
  return down_members;
}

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

void note_signs(const CellStudy& cells, Notices& notices) {
  Names with_down;
  for (const SignedSet& set : cells.sets) {
    if (!set.down.empty()) with_down.push_back(set.name);
  }
  if (with_down.empty()) return;
  notices.note("down-members", {},
               fmt::format("some members count against their set, in {}: {}",
                           counted(with_down.size(), "set"), examples(with_down)));
}

}  // namespace

CellStudy assemble_cells(Tables tables, std::span<const std::uint32_t> passed_over,
                         const ScoreOptions& options, Notices& notices) {
  Options shared;
  shared.min_size = options.min_size;
  shared.max_size = options.max_size;
  shared.collapse = options.collapse;
  shared.duplicates = options.duplicates;
  shared.match = options.match;
  Assembly assembly = {{Mode::phenotype},     shared, 1, notices, std::move(tables.sets),
                       std::move(tables.chip)};

  CellStudy cells;
  cells.origin = tables.expression.origin;
  cells.rules.stand_ins.assign(tables.expression.ids.size(), unmatched);
  cells.rules.collapse = collapse_rule(shared, Mode::phenotype);
  cells.rules.duplicates = options.duplicates.value_or(cells.rules.collapse);
  Numbers kept;
  Names ids;
  for (std::uint32_t feature = 0; feature < tables.expression.ids.size(); ++feature) {
    if (std::ranges::binary_search(passed_over, feature)) continue;
    kept.push_back(feature);
    ids.push_back(std::move(tables.expression.ids[feature]));
  }
  const GeneRows rows(ids, assembly, cells.origin, notices);
  rows.warn_of_repeats(notices);
  set_rules(rows, ids, kept, cells);

  Study study;
  study.genes = rows.genes();
  NameIndex genes;
  for (const std::string& gene : study.genes) genes.add(gene);
  auto down_members = take_signs(assembly.collection, genes);
  assembly.named.push_back({cells.origin, {}, study.genes});
  match_sets(assembly, study);
  Notices already_given;
  const Numbers gene_of_id = down_members.empty()
                                 ? Numbers()
                                 : match_names(assembly.collection.ids.names(), genes,
                                               options.match, cells.origin, already_given);

  for (const std::uint32_t index : choose_sets(study, assembly, cells)) {
    SignedSet& set = cells.sets.emplace_back();
    set.name = study.sets.names[index];
    set.description = study.sets.descriptions[index];
    if (const auto down = down_members.find(set.name); down != down_members.end()) {
      for (const std::uint32_t id : down->second) set.down.push_back(gene_of_id[id]);
    }
    std::erase(set.down, unmatched);
    sort_distinct(set.down);
    std::ranges::set_difference(study.sets.members_of(index), set.down, std::back_inserter(set.up));
  }
  note_signs(cells, notices);
  return cells;
}

}  // namespace permsea::study
