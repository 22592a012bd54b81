#include "io/load/set_loader.hpp"

#include "io/cache/species_match.hpp"
#include "io/collections.hpp"

namespace permsea::io {

Vocabulary SetLoader::open() {
  tables_.sets = std::move(loader_.held.sets);
  for (const std::string& origin : tables_.sets.origins.names())
    loader_.record_held("sets", origin);
  Vocabulary wanted(loader_.options.match, &tables_.symbols);
  for (const std::string& path : loader_.input.sets) {
    if (loader_.held.texts.contains({"sets", path}) || !names_cached_sets(path)) {
      loader_.read_text("sets", path, loader_.notices, [&](TextFile& file) {
        set_files_.emplace_back(file, tables_.sets).add_names(wanted);
      });
      continue;
    }
    // Which species' sets are meant is known only once the data has been read.
    for (const CachedFile& one : cached_for_any_species(cached_sets_.emplace_back(path) + ".gmt")) {
      ByteStream bytes(one.path);
      Collection unused;
      loader_.read_as_text("sets", bytes, loader_.notices,
                           [&](TextFile& file) { SetFile(file, unused).add_names(wanted); });
      wanted.add_all(unused.ids.names());
    }
  }
  wanted.add_all(tables_.sets.ids.names());
  if (!loader_.input.chip.empty()) {
    loader_.read_text("chip", loader_.input.chip, loader_.notices, [&](TextFile& file) {
      const Chip& chip = chip_.emplace(read_chip(file, wanted)).chip;
      wanted = Vocabulary(loader_.options.match, &tables_.symbols);
      wanted.is_of_probes = true;
      wanted.add_all(chip.probes.names());
    });
  }
  return wanted;
}

void SetLoader::close() {
  Names names = chip_ ? chip_->chip.genes : tables_.expression.ids;
  if (!chip_ && !tables_.ranks.empty()) names = tables_.ranks.front().ids;
  std::erase(names, "");
  SpeciesMatch species(names, loader_.files, loader_.notices);
  for (const std::string& name : cached_sets_) {
    const CachedFile one = species.sets_named(name);
    loader_.read_text("sets", one.path, loader_.notices,
                      [&](TextFile& file) { set_files_.emplace_back(file, tables_.sets); });
    loader_.files.back() = one.cited(loader_.files.back());
  }
  Vocabulary genes = genes_of_data();
  if (const auto& map = species.map_of_ids(); map && !chip_) genes.add_all(map->genes);
  for (SetFile& file : set_files_) std::move(file).add_sets(genes, tables_.sets);
  name_collections(tables_.sets);
  if (chip_) {
    reconcile(*chip_, tables_.sets, loader_.options.match, loader_.notices);
    tables_.chip = std::move(chip_->chip);
  }
  std::optional<Chip> ids = species.reconcile(tables_.sets, loader_.options.match);
  if (!chip_) tables_.chip = std::move(ids);
  complete_symbols(species.map_of_ids());
}

/// Passes a probe's symbol on to its gene, and takes from a downloaded map those that are
/// lacking.
void SetLoader::complete_symbols(const std::optional<Chip>& downloaded) {
  GeneSymbols& symbols = tables_.symbols;
  if (const auto& chip = tables_.chip) {
    if (are_symbols(Views(chip->genes.begin(), chip->genes.end()))) return;
    for (std::size_t i = 0; i < chip->genes.size(); ++i)
      symbols.add(chip->genes[i], std::string(symbols.of(chip->probes.names()[i])));
  }
  for (std::size_t i = 0; downloaded && i < downloaded->genes.size(); ++i)
    symbols.add(downloaded->probes.names()[i], downloaded->genes[i]);
}

Vocabulary SetLoader::genes_of_data() {
  Vocabulary genes(loader_.options.match, &tables_.symbols);
  if (chip_) {
    for (const auto& column :
         std::span(chip_->columns).first(set_files_.size() > 1 ? chip_->columns.size() : 1))
      genes.add_all(column.second);
  } else {
    genes.add_all(tables_.expression.ids);
    for (const RankTable& table : tables_.ranks) genes.add_all(table.ids);
  }
  return genes;
}

}  // namespace permsea::io
