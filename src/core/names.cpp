#include "core/names.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/text.hpp"

namespace permsea {
namespace {

std::uint32_t hash_of(std::string_view name) {
  return std::hash<std::string_view>()(name) | 1U << 31;
}

std::string letters_of(std::string_view heading) {
  std::string letters = lower_case(heading);
  std::erase_if(letters, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return letters;
}

}  // namespace

std::size_t NameIndex::slot_of(std::string_view name, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot slot = slots_[at];
    if (slot.hash == 0 || (slot.hash == hash && names_[slot.number] == name)) return at;
  }
}

std::uint32_t NameIndex::add(std::string_view name) {
  const std::uint32_t hash = hash_of(name);
  Slot& slot = slots_[slot_of(name, hash)];
  if (slot.hash != 0) return slot.number;
  slot = {hash, static_cast<std::uint32_t>(names_.size())};
  names_.emplace_back(name);
  if (2 * names_.size() > slots_.size()) {
    for (const Slot old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (old.hash != 0) slots_[slot_of(names_[old.number], old.hash)] = old;
    }
  }
  return names_.size() - 1;
}

std::optional<std::uint32_t> NameIndex::find(std::string_view name) const {
  const Slot slot = slots_[slot_of(name, hash_of(name))];
  if (slot.hash == 0) return std::nullopt;
  return slot.number;
}

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

bool heading_is(std::string_view heading, std::initializer_list<std::string_view> plain) {
  return std::ranges::find(plain, letters_of(heading)) != plain.end();
}

bool is_gene_heading(std::string_view heading) {
  // Programs qualify these in many ways: db_gene_symbol, pr_gene_id, human_entrez_gene.
  constexpr std::size_t longest = 24;
  const std::string letters = letters_of(heading);
  for (const char* ending : {"symbol", "geneid", "entrez", "entrezid", "entrezgene", "ncbigene"}) {
    if (letters.size() <= longest && letters.ends_with(ending)) return true;
  }
  return heading_is(heading, {"gene",       "genes",       "geneids",
                              "genename",   "genenames",   "symbols",
                              "id",         "identifier",  "name",
                              "names",      "feature",     "features",
                              "featureid",  "probe",       "probeid",
                              "probesetid", "idref",       "ensembl",
                              "ensemblid",  "ensemblgene", "externalgenename",
                              "rownames",   "targetid"});
}

}  // namespace permsea
