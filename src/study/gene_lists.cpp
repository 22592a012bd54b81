#include "study/gene_lists.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/repeated_notices.hpp"
#include "core/spelling.hpp"
#include "study/gene_rows.hpp"
#include "study/match.hpp"
#include "study/selection.hpp"

namespace permsea::study {
namespace {

// Even a strong treatment changes fewer genes than this.
constexpr double most_chosen_share = 0.4;
constexpr double most_chosen = 8000;

struct ChosenGenes {
  std::string name;
  std::size_t table = 0;
  std::string subject = {};  ///< How messages name it.
  Numbers genes = {};
  Names outside = {};
  Names repeated = {};
  std::optional<InputError> flaw = {};
};

/// Sorts `items`, and leaves one of each. Returns one of each that was there more than once.
template <class Item>
std::vector<Item> make_distinct(std::vector<Item>& items) {
  std::ranges::sort(items);
  std::vector<Item> repeated;
  for (std::size_t i = 1; i < items.size(); ++i) {
    if (items[i] == items[i - 1] && (i == 1 || items[i] != items[i - 2]))
      repeated.push_back(items[i]);
  }
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return repeated;
}

void note_repeats(const Names& repeated, const std::string& subject, Notices& notices) {
  if (repeated.empty()) return;
  notices.note("repeated-genes", subject,
               fmt::format("{} named more than once, and counted once: {}",
                           counted(repeated.size(), "gene"), examples(repeated)));
}

void adopt_background(const GeneList& background, Assembly& assembly, Study& study) {
  if (std::ranges::all_of(background.genes, names_no_gene)) {
    throw InputError(background.name + ": it names no gene",
                     "Give every gene that could have been chosen for a list.");
  }
  const GeneRows rows(background.genes, assembly, background.name, assembly.notices);
  study.genes = rows.genes();
  assembly.named.push_back({background.name, {}, study.genes});
  Names repeated;
  for (std::size_t gene = 0; !assembly.chip && gene < study.genes.size(); ++gene) {
    if (rows.rows_of(gene).size() > 1) repeated.push_back(study.genes[gene]);
  }
  note_repeats(repeated, background.name, assembly.notices);
}

/// Fills the genes of `lists`, which are those of `table`.
void match_lists(const ListTable& table, const NameIndex& background, const Assembly& assembly,
                 Notices& notices, std::span<ChosenGenes> lists) {
  Names ids;
  for (const GeneList& list : table.lists)
    ids.insert(ids.end(), list.genes.begin(), list.genes.end());
  if (std::ranges::all_of(ids, names_no_gene)) return;
  const GeneRows rows(ids, assembly, table.origin, notices);
  const Numbers found =
      match_names(rows.genes(), background, assembly.options.match, table.origin, notices);
  std::size_t row = 0;
  for (std::size_t index = 0; index < lists.size(); ++index) {
    ChosenGenes& list = lists[index];
    for (const std::size_t end = row + table.lists[index].genes.size(); row < end; ++row) {
      const std::uint32_t gene = rows.gene_of(row);
      if (gene == unmatched) continue;
      found[gene] == unmatched ? list.outside.push_back(rows.genes()[gene])
                               : list.genes.push_back(found[gene]);
    }
    make_distinct(list.outside);
    for (const std::uint32_t gene : make_distinct(list.genes))
      list.repeated.push_back(background.names()[gene]);
  }
}

std::vector<ChosenGenes> adopt_lists(const std::vector<ListTable>& tables,
                                     const Assembly& assembly) {
  NameIndex background;
  for (const std::string& gene : assembly.named.front().genes) background.add(gene);
  std::vector<ChosenGenes> lists;
  std::vector<NamedGenes> origins;
  for_each_input(tables.size(), assembly.notices, [&](std::size_t index, Notices& notices) {
    const ListTable& table = tables[index];
    origins.push_back({table.origin, table.stem, {}});
    for (const GeneList& list : table.lists) {
      lists.push_back({list.name, index,
                       table.lists.size() == 1
                           ? table.origin
                           : fmt::format("{}, list {}", table.origin, list.name)});
    }
    const auto own = std::span(lists).last(table.lists.size());
    try {
      match_lists(table, background, assembly, notices, own);
    } catch (const InputError& error) {
      for (ChosenGenes& list : own) list.flaw = error;
    }
  });
  std::vector<ListName> names;
  names.reserve(lists.size());
  for (ChosenGenes& list : lists) names.push_back({&list.name, list.table});
  name_uniquely(names, origins, assembly.notices);
  return lists;
}

std::optional<InputError> flaw_of(const ChosenGenes& list, const NamedGenes& background) {
  if (list.flaw) return list.flaw;
  if (list.genes.empty() && list.outside.empty())
    return InputError(list.subject + ": it has no genes", "Check the step that chose them.");
  if (list.genes.empty()) {
    return InputError(
        fmt::format("{}: none of its genes ({}) is in {} ({})", list.subject,
                    spread_examples(list.outside), background.origin,
                    spread_examples(background.genes)),
        "Use the same species and kind of identifier in the lists and the background.");
  }
  if (list.genes.size() < background.genes.size()) return std::nullopt;
  return InputError(
      fmt::format("{}: it holds every gene of {}, so it cannot hold more of a set than chance",
                  list.subject, background.origin),
      "Give only the chosen genes as `genes`, and all that were measured as `background`. To test "
      "every gene's score, use permsea preranked.");
}

void judge(const ChosenGenes& list, const Assembly& assembly, Notices& notices) {
  const NamedGenes& background = assembly.named.front();
  if (!assembly.chip) note_repeats(list.repeated, list.subject, notices);
  if (!list.outside.empty()) {
    notices.warn(
        "outside-background", list.subject,
        fmt::format("{} of {} left out, not being in {}: {}", with_commas(list.outside.size()),
                    counted(list.outside.size() + list.genes.size(), "gene"), background.origin,
                    examples(list.outside)));
  }
  if (list.genes.size() > std::min(most_chosen_share * background.genes.size(), most_chosen)) {
    notices.warn(
        "long-list", list.subject,
        fmt::format("it holds {} of the background's {}, so it hardly seems a choice. To "
                    "test a whole table of results, use permsea preranked",
                    with_commas(list.genes.size()), counted(background.genes.size(), "gene")));
  }
}

/// Throws InputError if no set has a fit size.
void choose_tested_sets(const Assembly& assembly, Study& study) {
  const Options& options = assembly.options;
  Contrast background;
  background.scores.resize(study.genes.size());
  const Selection selection = select_sets(study, background, options);
  study.tested_sets = selection.tested;
  if (selection.left_out.empty()) return;
  const std::string text = left_out_text(study, selection, options, "background");
  if (study.tested_sets.empty()) {
    throw InputError(
        fmt::format("{}: no set can be tested; {}", assembly.named.front().origin, text),
        "Change `min_size` or `max_size`, and check that `background` has every gene that was "
        "measured, named as in the sets.");
  }
  assembly.notices.note("sets-left-out", {}, text);
}

}  // namespace

ListStudy assemble_lists(ListTables tables, const Options& options, Notices& notices) {
  Assembly assembly = {{}, options, 1, notices, std::move(tables.sets), std::move(tables.chip)};
  assembly.has_values = false;
  ListStudy study;
  study.inputs = std::move(tables.files);
  adopt_background(tables.background, assembly, study);
  std::vector<ChosenGenes> lists = adopt_lists(tables.lists, assembly);
  const auto adopt = [&](std::size_t index, Notices& digest) {
    ChosenGenes& list = lists[index];
    if (const auto flaw = flaw_of(list, assembly.named.front()))
      return skip(study, list.name, *flaw);
    judge(list, assembly, digest);
    Contrast& contrast = study.contrasts.emplace_back();
    contrast.name = std::move(list.name);
    contrast.genes = std::move(list.genes);
    study.outside.push_back(std::move(list.outside));
  };
  for_each_input(lists.size(), notices, adopt, "list");
  report_skipped(study, options, notices);
  match_sets(assembly, study);
  choose_tested_sets(assembly, study);
  study.symbols = tables.symbols.of_each(study.genes);
  return study;
}

}  // namespace permsea::study
