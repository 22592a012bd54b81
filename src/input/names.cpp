#include "input/names.hpp"

#include <algorithm>
#include <functional>

namespace permsea::input {

std::size_t NameIndex::slot_of(std::string_view name) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>()(name) & mask;
  while (slots_[slot] != 0 && names_[slots_[slot] - 1] != name) slot = (slot + 1) & mask;
  return slot;
}

std::uint32_t NameIndex::add(std::string_view name) {
  const std::size_t slot = slot_of(name);
  if (slots_[slot] != 0) return slots_[slot] - 1;
  names_.emplace_back(name);
  slots_[slot] = names_.size();
  if (2 * names_.size() > slots_.size()) {
    slots_.assign(4 * slots_.size(), 0);
    for (std::size_t i = 0; i < names_.size(); ++i) slots_[slot_of(names_[i])] = i + 1;
  }
  return names_.size() - 1;
}

std::optional<std::uint32_t> NameIndex::find(std::string_view name) const {
  const std::uint32_t entry = slots_[slot_of(name)];
  if (entry == 0) return std::nullopt;
  return entry - 1;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

bool heading_is(std::string_view heading, std::initializer_list<std::string_view> plain) {
  std::string letters = lower_case(heading);
  std::erase_if(letters, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return std::ranges::find(plain, letters) != plain.end();
}

bool is_gene_heading(std::string_view heading) {
  return heading_is(heading, {"gene",       "genes",        "geneid",        "geneids",
                              "genename",   "genenames",    "genesymbol",    "symbol",
                              "symbols",    "hgncsymbol",   "mgisymbol",     "id",
                              "identifier", "name",         "names",         "feature",
                              "features",   "featureid",    "probe",         "probeid",
                              "probesetid", "idref",        "entrez",        "entrezid",
                              "entrezgene", "entrezgeneid", "ncbigene",      "ensembl",
                              "ensemblid",  "ensemblgene",  "ensemblgeneid", "externalgenename",
                              "rownames",   "targetid"});
}

}  // namespace permsea::input
