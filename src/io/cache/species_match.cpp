#include "io/cache/species_match.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <utility>

#include "core/sort_distinct.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"
#include "io/cache/catalogue.hpp"
#include "io/text/choice.hpp"
#include "io/text/tab_rows.hpp"

namespace permsea::io {
namespace {

using Kind = Naming::Kind;

/// Fewer names that differ only in case may be a matter of typing.
constexpr std::size_t least_evidence = 100;

/// A cached map is two columns, with no heading.
std::pair<std::vector<std::pair<std::string, std::string>>, InputFile> read_map(
    const CachedFile& file, const char* role) {
  ByteStream bytes(file.path);
  std::vector<std::pair<std::string, std::string>> pairs;
  for_each_row(bytes, [&](std::span<const std::string_view> cells) {
    if (cells.size() > 1) pairs.emplace_back(cells[0], cells[1]);
  });
  return {std::move(pairs), file.cited({role, {}, bytes.checksum()})};
}

std::size_t count_known(const Names& names, const NameIndex& known) {
  return std::ranges::count_if(
      names, [&](const std::string& name) { return known.find(without_suffix(name)).has_value(); });
}

/// Whether `names` are in `genes` mostly only if case is ignored.
bool match_only_by_case(const Names& names, const NameIndex& genes,
                        const NameIndex& in_lower_case) {
  std::size_t exact = 0;
  std::size_t by_case = 0;
  for (const std::string& name : names)
    genes.find(name) ? ++exact : by_case += in_lower_case.find(lower_case(name)) ? 1 : 0;
  return by_case >= least_evidence && by_case > 2 * exact;
}

}  // namespace

bool names_cached_sets(const std::string& given) {
  std::error_code unknown;
  if (find_collection(given) == nullptr ||
      (std::filesystem::exists(given, unknown) && !std::filesystem::is_directory(given, unknown)))
    return false;
  if (!cached_for_any_species(given + ".gmt").empty()) return true;
  throw InputError(
      fmt::format("{} is no file, and is not in {}", given, cache_folder().string()),
      fmt::format("Get it with `permsea download {} --species human`, or the species of your data.",
                  given));
}

SpeciesMatch::SpeciesMatch(const Names& genes, std::vector<InputFile>& files, Notices& notices)
    : files_(files), notices_(notices), naming_(naming_of(genes)) {
  if (naming_.kind == Kind::ensembl || naming_.kind == Kind::entrez) find_map(genes);
  for (const std::string& gene : ids_ ? ids_->genes : genes) symbols_.add(gene);
}

void SpeciesMatch::find_map(const Names& genes) {
  std::size_t most = naming_.kind == Kind::entrez ? genes.size() / 3 : 0;
  for (const CachedFile& file :
       cached_for_any_species(naming_.kind == Kind::entrez ? "entrez.tsv" : "ensembl.tsv")) {
    if (naming_.kind == Kind::ensembl && file.species != naming_.species) continue;
    auto [pairs, read] = read_map(file, "chip");
    Chip chip = {read.name, {}, {}};
    for (auto& [id, symbol] : pairs) {
      if (chip.probes.add(id) == chip.genes.size()) chip.genes.push_back(std::move(symbol));
    }
    const std::size_t known = count_known(genes, chip.probes);
    if (known <= most) continue;
    most = known;
    ids_ = std::move(chip);
    ids_file_ = std::move(read);
    naming_.species = file.species;
  }
}

CachedFile SpeciesMatch::sets_named(const std::string& name) const {
  const std::vector<CachedFile> all = cached_for_any_species(name + ".gmt");
  if (naming_.kind == Kind::ensembl || ids_) {
    for (const std::string& species :
         {naming_.species, std::string(naming_.species == "mouse" ? "human" : "")}) {
      if (const auto own = std::ranges::find(all, species, &CachedFile::species); own != all.end())
        return *own;
    }
    throw InputError(fmt::format("the data is of {}, and {} has not been downloaded for that",
                                 naming_.species, name),
                     fmt::format("Run `permsea download {} --species {}`.", name, naming_.species));
  }
  // Symbols look alike in many species, so the sets that spell the most of them decide.
  return std::ranges::max(all, {}, [&](const CachedFile& file) {
    std::ifstream text(file.path);
    NameIndex spelled;
    for (std::string word; text >> word;) {
      if (symbols_.find(word)) spelled.add(word);
    }
    return std::pair(spelled.size(), file.species == "human");
  });
}

std::optional<Chip> SpeciesMatch::reconcile(Collection& sets, Match match) {
  std::map<std::string, Indices> members;
  for (const ListedSet& set : sets.sets) {
    Indices& own = members[set.origin];
    own.insert(own.end(), set.members.begin(), set.members.end());
  }
  NameIndex in_lower_case;
  for (const std::string& gene : symbols_.names()) in_lower_case.add(lower_case(gene));
  bool all_are_symbols = true;
  NameIndex foreign;
  for (auto& [origin, ids] : members) {
    sort_distinct(ids);
    const Names names = picked(sets.ids.names(), ids);
    const Naming own = naming_of(names);
    all_are_symbols = all_are_symbols && own.kind == Kind::symbols;
    const bool are_of_two = (own.species == "human" && naming_.species == "mouse") ||
                            (own.species == "mouse" && naming_.species == "human");
    if (own.kind == Kind::symbols && are_of_two && match == Match::loose &&
        match_only_by_case(names, symbols_, in_lower_case))
      foreign.add(origin);
  }
  const bool has_ids = naming_.kind == Kind::ensembl || naming_.kind == Kind::entrez;
  if (has_ids && !all_are_symbols) return std::nullopt;
  if (has_ids && ids_) files_.push_back(ids_file_);
  if (foreign.size() == 0) return ids_;

  const auto orthologues = cached("mouse", "orthologues.tsv");
  if (orthologues && std::ranges::count(notices_.allowed(), "other-species") == 0) {
    respell(sets, foreign, *orthologues);
    return ids_;
  }
  const bool is_mouse = naming_.species == "mouse";
  notices_.doubt("other-species", examples(foreign.names()),
                 fmt::format("the sets seem to be of {} and the data of {}, and matching by letter "
                             "case would lose genes such as Trp53 and those of the MHC",
                             is_mouse ? "human" : "mouse", is_mouse ? "mouse or rat" : "human"),
                 "Give sets of the data's species. For mouse, `permsea download ids --species "
                 "mouse` gets the orthologues.");
  return ids_;
}

void SpeciesMatch::respell(Collection& sets, const NameIndex& foreign,
                           const CachedFile& orthologues) {
  auto [pairs, read] = read_map(orthologues, "orthologues");
  std::multimap<std::string, std::string, std::less<>> own_names;
  const bool is_mouse = naming_.species == "mouse";
  for (const auto& [mouse, human] : pairs) {
    const std::string& own = is_mouse ? mouse : human;
    if (symbols_.find(own)) own_names.emplace(is_mouse ? human : mouse, own);
  }
  const NameIndex listed = std::exchange(sets.ids, {});
  for (ListedSet& set : sets.sets) {
    const bool is_foreign = foreign.find(set.origin).has_value();
    for (auto* const ids : {&set.members, &set.down}) {
      for (const std::uint32_t id : std::exchange(*ids, {})) {
        const std::string_view name = listed.names()[id];
        const std::string_view stem = name.substr(0, name.find_last_not_of("+-") + 1);
        if (!is_foreign) ids->push_back(sets.ids.add(name));
        for (auto [one, end] = own_names.equal_range(stem); is_foreign && one != end; ++one)
          ids->push_back(sets.ids.add(one->second + std::string(name.substr(stem.size()))));
      }
    }
  }
  notices_.note("orthologues", {},
                fmt::format("the sets' genes stand for their {} orthologues ({})", naming_.species,
                            orthologues.release));
  files_.push_back(std::move(read));
}

}  // namespace permsea::io
