// The sets as given to GeneSets: one of each name, with members matched to the study's genes.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "core/repeated_notices.hpp"
#include "core/shown_names.hpp"
#include "core/sort_distinct.hpp"
#include "study/assembly.hpp"
#include "study/match.hpp"

namespace permsea::study {
namespace {

/// Fewer shared genes than this suggest identifiers of different kinds. Short lists were chosen for
/// each other, and should share half of the shorter. Long ones need not have been, as a tissue
/// expresses only some of any collection: they should share half of what two samples of a genome
/// do.
double least_overlap(std::size_t one, std::size_t other) {
  constexpr double genome = 20'000;
  constexpr double long_list = 1'000;
  const double longer = std::max(one, other);
  return 0.5 * std::min(one, other) * (longer < long_list ? 1 : std::min(longer / genome, 1.0));
}

std::string origins_of_sets(const Assembly& assembly) {
  return examples(assembly.collection.origins.names());
}

/// Takes the + or - off each member that is not the name of a gene as it stands, and lists those
/// with a - as down.
void take_signs(Assembly& assembly) {
  Collection& collection = assembly.collection;
  const auto is_signed = [&](const std::string& id) {
    const auto has_it = [&](const NamedGenes& table) {
      return std::ranges::binary_search(table.genes, id);
    };
    return id.size() > 1 && (id.back() == '+' || id.back() == '-') &&
           std::ranges::none_of(assembly.named, has_it);
  };
  if (std::ranges::none_of(collection.ids.names(), is_signed)) return;

  const NameIndex listed = std::exchange(collection.ids, {});
  Numbers renumbered;
  std::vector<bool> is_down;
  for (const std::string& id : listed.names()) {
    renumbered.push_back(collection.ids.add(is_signed(id) ? id.substr(0, id.size() - 1) : id));
    is_down.push_back(is_signed(id) && id.back() == '-');
  }
  for (ListedSet& set : collection.sets) {
    Numbers weighted_down = std::exchange(set.down, {});
    sort_distinct(weighted_down);
    Numbers up;
    for (std::uint32_t& member : set.members) {
      (is_down[member] || std::ranges::binary_search(weighted_down, member) ? set.down : up)
          .push_back(renumbered[member]);
      member = renumbered[member];
    }
    sort_distinct(set.down);
    for (const std::uint32_t member : up) {
      if (assembly.options.signs == Signs::ignore || !std::ranges::binary_search(set.down, member))
        continue;
      throw InputError(fmt::format("{}:{}: set {} has {} both up and down", set.origin, set.line,
                                   set.name, collection.ids.names()[member]),
                       "Remove one of the two, or pass `signs=ignore`.");
    }
  }
}

/// The sets in byte order of their names, without exact repeats.
std::vector<ListedSet*> distinct_sets(Assembly& assembly) {
  std::vector<ListedSet*> all;
  for (ListedSet& set : assembly.collection.sets) all.push_back(&set);
  std::ranges::stable_sort(all, {}, &ListedSet::name);
  std::vector<ListedSet*> kept;
  Names repeated;
  for (ListedSet* set : all) {
    if (kept.empty() || kept.back()->name != set->name) {
      kept.push_back(set);
      continue;
    }
    ListedSet& first = *kept.back();
    sort_distinct(first.members);
    sort_distinct(set->members);
    sort_distinct(first.down);
    sort_distinct(set->down);
    if (first.members != set->members || first.down != set->down) {
      throw InputError(
          fmt::format("{}:{}: set {} is already defined, with other genes, on line {}{}",
                      set->origin, set->line, set->name, first.line,
                      first.origin == set->origin ? "" : " of " + first.origin),
          "Rename one of the two, or remove it.");
    }
    first.description = std::max(first.description, set->description);
    repeated.push_back(set->name);
  }
  if (!repeated.empty()) {
    assembly.notices.note("repeated-sets", {},
                          fmt::format("{} given again with the same genes, and tested once: {}",
                                      counted(repeated.size(), "set"), examples(repeated)));
  }
  return kept;
}

/// For each identifier of the sets, its position among the genes of `table`, or `unmatched`.
Numbers match_table(const Assembly& assembly, const NamedGenes& table, Notices& notices) {
  const Names& ids = assembly.collection.ids.names();
  NameIndex genes;
  for (const std::string& gene : table.genes) genes.add(gene);
  Numbers found = match_names(ids, genes, assembly.options.match, table.origin, notices);
  const std::size_t matched = found.size() - std::ranges::count(found, unmatched);
  if (matched == 0 && assembly.named.size() == 1) {
    throw InputError(
        fmt::format("{}: no gene of the sets ({}) is in {} ({})", origins_of_sets(assembly),
                    spread_examples(ids), table.origin, spread_examples(table.genes)),
        "Use the same species and kind of identifier in both, or map the data's with `chip`. "
        "After `permsea download ids --species human` or mouse, Ensembl and Entrez ids need no "
        "map.");
  }
  if (matched < least_overlap(ids.size(), genes.size())) {
    Names strangers;
    for (std::size_t id = 0; id < ids.size(); ++id) {
      if (found[id] == unmatched) strangers.push_back(ids[id]);
    }
    notices.warn(
        "low-overlap", table.origin,
        fmt::format("only {} of its {} are among the {} of the sets; it has {}; the sets have {}",
                    with_commas(matched), counted(genes.size(), "gene"), with_commas(ids.size()),
                    spread_examples(table.genes), spread_examples(strangers)));
  }
  return found;
}

/// Turns positions among the genes of `table` into positions among `genes`.
void relocate(Numbers& found, const NamedGenes& table, const Names& genes) {
  if (table.genes == genes) return;
  for (std::uint32_t& gene : found) {
    if (gene == unmatched) continue;
    const auto place = std::ranges::lower_bound(genes, table.genes[gene]);
    gene = place != genes.end() && *place == table.genes[gene] ? place - genes.begin() : unmatched;
  }
}

/// Sets are shared by all lists, so a spelling that stands for an identifier in one table must not
/// be a different gene in another.
void require_agreement(const Assembly& assembly, const std::vector<Numbers>& found,
                       const std::vector<Numbers>& genes_of_id, const Names& genes) {
  for (std::size_t table = 0; table < found.size(); ++table) {
    for (std::size_t id = 0; id < genes_of_id.size(); ++id) {
      for (const std::uint32_t gene : genes_of_id[id]) {
        if (gene == found[table][id] ||
            !std::ranges::binary_search(assembly.named[table].genes, genes[gene]))
          continue;
        throw InputError(
            fmt::format("{}: {} is not the sets' {} here, but it is in another of the `ranks`",
                        assembly.named[table].origin, genes[gene],
                        assembly.collection.ids.names()[id]),
            "Spell the genes alike in all files, or run this one separately.");
      }
    }
  }
}

/// For each identifier of the sets, the genes of the study that it stands for in some table.
std::vector<Numbers> match_tables(const Assembly& assembly, const Names& genes) {
  std::vector<Numbers> found;
  std::vector<Numbers> genes_of_id(assembly.collection.ids.size());

  for_each_input(assembly.named.size(), assembly.notices, [&](std::size_t index, Notices& notices) {
    const NamedGenes& table = assembly.named[index];
    found.push_back(match_table(assembly, table, notices));
    relocate(found.back(), table, genes);
    for (std::size_t id = 0; id < genes_of_id.size(); ++id) {
      const std::uint32_t gene = found.back()[id];
      if (gene != unmatched && std::ranges::count(genes_of_id[id], gene) == 0)
        genes_of_id[id].push_back(gene);
    }
  });
  if (found.size() > 1) require_agreement(assembly, found, genes_of_id, genes);
  return genes_of_id;
}

/// A few identifiers match by chance, as numbers do Entrez ids.
void check_collections(const Assembly& assembly, const std::vector<Numbers>& genes_of_id) {
  std::map<std::string, Numbers> ids_of;
  for (const ListedSet& set : assembly.collection.sets) {
    Numbers& ids = ids_of[set.origin];
    ids.insert(ids.end(), set.members.begin(), set.members.end());
  }
  if (ids_of.size() < 2) return;
  for (auto& [origin, ids] : ids_of) {
    const auto is_matched = [&](std::uint32_t id) { return !genes_of_id[id].empty(); };
    const std::size_t matched = std::ranges::count_if(ids, is_matched);
    if (ids.empty() || matched > ids.size() / 1000) continue;
    sort_distinct(ids);
    const Names names = picked(assembly.collection.ids.names(), ids);
    const NamedGenes& table = assembly.named.front();
    assembly.notices.doubt(
        "unmatched-collection", origin,
        fmt::format("{} of its genes ({}) is in {} ({}), so its sets would not be tested",
                    matched == 0 ? "none" : "hardly any", spread_examples(names), table.origin,
                    spread_examples(table.genes)),
        "Use the same species and kind of identifier in both, give a `chip` with a column for each "
        "kind, or leave these sets out.");
  }
}

/// Lists of numbers, end to end.
struct Lists {
  std::vector<std::uint64_t> offsets = {0};
  Numbers items;
};

/// For each number below `count`, the lists that hold it: ascending, and each once.
Lists transposed(const Lists& lists, std::size_t count) {
  const auto for_each_pair = [&](auto visit) {
    Numbers last_list(count, unmatched);
    for (std::uint32_t list = 0; list + 1 < lists.offsets.size(); ++list) {
      for (std::uint64_t i = lists.offsets[list]; i < lists.offsets[list + 1]; ++i) {
        const std::uint32_t item = lists.items[i];
        if (std::exchange(last_list[item], list) != list) visit(list, item);
      }
    }
  };
  Lists turned;
  turned.offsets.resize(count + 1);
  for_each_pair([&](std::uint32_t /*list*/, std::uint32_t item) { ++turned.offsets[item + 1]; });
  std::partial_sum(turned.offsets.begin(), turned.offsets.end(), turned.offsets.begin());
  turned.items.resize(turned.offsets.back());
  std::vector<std::uint64_t> next = turned.offsets;
  for_each_pair([&](std::uint32_t list, std::uint32_t item) { turned.items[next[item]++] = list; });
  return turned;
}

void mark_down_members(const std::vector<ListedSet*>& listed,
                       const std::vector<Numbers>& genes_of_id, const Assembly& assembly,
                       GeneSets& sets) {
  Names names;
  for (std::size_t set = 0; set < listed.size(); ++set) {
    if (!listed[set]->down.empty()) names.push_back(sets.names[set]);
  }
  if (names.empty()) return;
  const bool are_used = assembly.options.signs == Signs::use && assembly.has_values &&
                        assembly.options.alternative != Alternative::mixed;
  assembly.notices.note(
      "down-members", {},
      fmt::format("{}, in {}: {}",
                  are_used ? "some members count against their set"
                           : "this test takes no direction from the members that have one",
                  counted(names.size(), "set"), examples(names)));
  if (!are_used) return;
  sets.down.resize(sets.members.size());
  for (std::size_t set = 0; set < listed.size(); ++set) {
    const auto members = sets.members_of(set);
    for (const std::uint32_t id : listed[set]->down) {
      for (const std::uint32_t gene : genes_of_id[id])
        sets.down[sets.offsets[set] + (std::ranges::lower_bound(members, gene) - members.begin())] =
            1;
    }
  }
}

}  // namespace

void match_sets(Assembly& assembly, Study& study) {
  take_signs(assembly);
  const std::vector<ListedSet*> listed = distinct_sets(assembly);
  warn_of_dates(assembly.collection.ids.names(), origins_of_sets(assembly), assembly.notices);
  const std::vector<Numbers> genes_of_id = match_tables(assembly, study.genes);
  check_collections(assembly, genes_of_id);

  Lists genes_of_set;
  std::vector<const ListedSet*> last_set_of_id(genes_of_id.size());
  for (ListedSet* set : listed) {
    std::uint32_t distinct = 0;
    for (const std::uint32_t id : set->members) {
      if (std::exchange(last_set_of_id[id], set) != set) ++distinct;
      for (const std::uint32_t gene : genes_of_id[id]) genes_of_set.items.push_back(gene);
    }
    genes_of_set.offsets.push_back(genes_of_set.items.size());
    study.sets.names.push_back(std::move(set->name));
    study.sets.descriptions.push_back(std::move(set->description));
    study.sets.collections.push_back(set->collection.empty() ? unnamed_collection
                                                             : set->collection);
    study.sets.listed_sizes.push_back(distinct);
  }
  study.sets.titles = titles_of(study.sets.names, study.sets.descriptions);
  // Turning it over twice sorts every set, in linear time.
  genes_of_set = transposed(transposed(genes_of_set, study.genes.size()), listed.size());
  study.sets.offsets = std::move(genes_of_set.offsets);
  study.sets.members = std::move(genes_of_set.items);
  mark_down_members(listed, genes_of_id, assembly, study.sets);
}

}  // namespace permsea::study
