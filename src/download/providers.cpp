#include "download/providers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "core/notices.hpp"
#include "core/text.hpp"
#include "download/transfer.hpp"
#include "io/cache/cache.hpp"
#include "io/cache/catalogue.hpp"
#include "io/cache/species.hpp"

namespace permsea::download {
namespace {

using Cells = std::span<const std::string_view>;
using Map = std::map<std::string, std::string, std::less<>>;
using Provider = io::KnownCollection::Provider;

constexpr const char* msigdb_site = "data.broadinstitute.org/gsea-msigdb/msigdb";
constexpr std::array terms = {
    "MSigDB: some of its sets have terms of their own; see "
    "https://www.gsea-msigdb.org/gsea/msigdb_license_terms.jsp",
    "Reactome: see https://reactome.org/license",
    "The Gene Ontology: CC BY 4.0; see https://geneontology.org/docs/go-citation-policy/"};

struct Set {
  std::string description;
  std::set<std::string> genes;
};
using Sets = std::map<std::string, Set>;

struct Term {
  std::string name;
  std::vector<std::string> parents;
  bool is_obsolete = false;
};

std::string mirror_of(const Request& request) {
  const char* const usual = std::getenv("PERMSEA_MIRROR");  // NOLINT(concurrency-mt-unsafe)
  return request.mirror.empty() && usual != nullptr ? usual : request.mirror;
}

class Downloads {
 public:
  Downloads(const Request& request, const std::function<void(const std::string&)>& tell)
      : server_(mirror_of(request), request.cancel),
        tell_(tell),
        release_(request.release),
        name_(lower_case(request.species)),
        code_(request.species) {
    for (const io::Species& known : io::known_species) {
      if (name_ != known.name && name_ != lower_case(known.latin) && code_ != known.code) continue;
      name_ = known.name;
      code_ = known.code;
      latin_ = known.latin;
    }
    if (code_.empty() ||
        code_.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") != code_.npos) {
      std::vector<std::string_view> names;
      names.reserve(io::known_species.size());
      for (const io::Species& known : io::known_species) names.push_back(known.name);
      throw InputError(fmt::format("`species={}` is not known", quote(request.species)),
                       fmt::format("Choose from {}, or for GO give UniProt's code, such as SCHPO.",
                                   fmt::join(names, ", ")));
    }
  }

  void get(const std::string& name) {
    const io::KnownCollection* const known = io::find_collection(name);
    if ((known == nullptr || known->provider == Provider::msigdb) && !is_in_msigdb())
      throw InputError(fmt::format("MSigDB has {} only for human and mouse", name),
                       "Download go or reactome, and give the genes' annotation as `chip`.");
    if (is_in_msigdb() && entrez_.empty()) get_ids();
    if (known == nullptr) return;
    known->provider == Provider::msigdb     ? get_msigdb(*known)
    : known->provider == Provider::reactome ? get_reactome()
                                            : get_go(*known);
  }

 private:
  [[nodiscard]] bool is_in_msigdb() const { return name_ == "human" || name_ == "mouse"; }
  [[nodiscard]] std::string msigdb_release(bool is_human) const {
    return release_ + (is_human ? ".Hs" : ".Mm");
  }

  void store(const std::string& species, const std::string& file, const std::string& content,
             const std::string& what, const std::string& release, Provider provider) {
    if (content.empty())
      throw RunError(
          fmt::format("{} has nothing that can be used as {} for {}", release, file, species),
          "Its format may have changed.");
    if (told_.insert(provider).second)
      tell_(fmt::format("Terms of {}", terms[std::size_t(provider)]));
    io::store_in_cache(species, file, content, release);
    tell_(fmt::format("{}: {}, {}", (io::cache_folder() / species / file).string(), what, release));
  }

  void store(const std::string& species, std::string_view name, const Sets& sets,
             const std::string& release, Provider provider) {
    std::string text;
    for (const auto& [title, set] : sets)
      text += fmt::format("{}\t{}\t{}\n", title, set.description, fmt::join(set.genes, "\t"));
    store(species, fmt::format("{}.gmt", name), text, counted(sets.size(), "set"), release,
          provider);
  }

  Map get_map(const std::string& file, const std::string& chip, bool to_human) {
    Map map;
    server_.read(fmt::format("{}/annotations/{}/{}_MSigDB.v{}.chip", msigdb_site,
                             to_human ? "human" : "mouse", chip, msigdb_release(to_human)),
                 [&](Cells cells) {
                   if (cells.size() > 1 && cells[0] != "Probe Set ID" && !cells[1].empty() &&
                       cells[1] != "---")
                     map.emplace(cells[0], cells[1]);
                 });
    std::string text;
    for (const auto& [from, to] : map) text += fmt::format("{}\t{}\n", from, to);
    store(name_, file, text, counted(map.size(), "gene"), "MSigDB " + msigdb_release(to_human),
          Provider::msigdb);
    return map;
  }

  void get_ids() {
    const bool is_human = name_ == "human";
    const std::string start = is_human ? "Human" : "Mouse";
    get_map("ensembl.tsv", start + "_Ensembl_Gene_ID", is_human);
    entrez_ = get_map("entrez.tsv", start + "_NCBI_Gene_ID", is_human);
    if (!is_human) get_map("orthologues.tsv", "Mouse_Gene_Symbol_Remapping_Human_Orthologs", true);
  }

  /// Where mice have no such collection, the human one serves through orthologues.
  void get_msigdb(const io::KnownCollection& known) {
    const bool is_human = name_ == "human" || known.mouse.empty();
    const std::string release = msigdb_release(is_human);
    Sets sets;
    server_.read(fmt::format("{0}/release/{1}/{2}.v{1}.symbols.gmt", msigdb_site, release,
                             is_human ? known.human : known.mouse),
                 [&](Cells cells) {
                   if (cells.size() < 3) return;
                   Set& set = sets[std::string(cells[0])] = {std::string(cells[1]), {}};
                   for (const std::string_view gene : cells.subspan(2)) set.genes.emplace(gene);
                 });
    store(is_human ? "human" : "mouse", known.name, sets, "MSigDB " + release, Provider::msigdb);
  }

  /// Its rows are a gene, a pathway's id, address and name, the evidence, and the species.
  void get_reactome() {
    std::string release = "Reactome ";
    server_.read("reactome.org/ContentService/data/database/version",
                 [&](Cells cells) { release += printable(cells[0].substr(0, 20)); });
    Sets sets;
    server_.read("reactome.org/download/current/NCBI2Reactome_All_Levels.txt", [&](Cells cells) {
      if (cells.size() < 6 || cells[5] != latin_) return;
      const auto symbol = entrez_.find(cells[0]);
      if (is_in_msigdb() && symbol == entrez_.end()) return;
      Set& set = sets[fmt::format("{} ({})", cells[3].substr(0, cells[3].find_last_not_of(' ') + 1),
                                  cells[1])];
      set.description = cells[2];
      set.genes.emplace(is_in_msigdb() ? symbol->second : cells[0]);
    });
    store(name_, "reactome", sets, release, Provider::reactome);
  }

  /// Only is_a and part_of carry an annotation upwards. A former id is a nameless child of its
  /// term.
  std::map<std::string, Term, std::less<>> get_ontology(std::string& release) const {
    std::map<std::string, Term, std::less<>> ontology;
    std::string id;
    server_.read("current.geneontology.org/ontology/go-basic.obo", [&](Cells cells) {
      std::string_view line = cells[0];
      const auto take = [&](std::string_view key) {
        if (!line.starts_with(key)) return false;
        line.remove_prefix(key.size());
        return true;
      };
      const auto word = [&] { return std::string(line.substr(0, line.find(' '))); };
      if (take("data-version: releases/")) release += printable(word());
      if (take("id: ")) id = word();
      if (take("name: ")) ontology[id].name = line;
      if (take("alt_id: ")) ontology[word()].parents.push_back(id);
      if (take("is_a: ") || take("relationship: part_of ")) ontology[id].parents.push_back(word());
      if (take("is_obsolete: true")) ontology[id].is_obsolete = true;
    });
    return ontology;
  }

  void get_go(const io::KnownCollection& known) {
    std::string release = "Gene Ontology ";
    auto ontology = get_ontology(release);
    std::map<std::string, std::set<std::string>> genes;
    const auto annotate = [&](Cells cells) {
      if (cells.size() < 9 || cells[8] != known.human || cells[3].starts_with("NOT") ||
          cells[2].empty())
        return;
      for (std::vector left = {std::string(cells[4])}; !left.empty();) {
        const auto term = ontology.find(left.back());
        left.pop_back();
        if (term != ontology.end() && !term->second.is_obsolete &&
            genes[term->first].emplace(cells[2]).second)
          left.insert(left.end(), term->second.parents.begin(), term->second.parents.end());
      }
    };
    const std::string start = "current.geneontology.org/annotations/gaf/" + code_;
    try {
      server_.read(start + "-mod.gaf.gz", annotate);
    } catch (const NotFound&) {  // The species has no database of its own.
      server_.read(start + "-uniprot.gaf.gz", annotate);
    }
    Sets sets;
    for (auto& [id, own] : genes) {
      if (!ontology[id].name.empty())
        sets[fmt::format("{} ({})", ontology[id].name, id)] = {id, std::move(own)};
    }
    store(name_, known.name, sets, release, Provider::go);
  }

  Server server_;
  const std::function<void(const std::string&)>& tell_;
  std::string release_;
  std::string name_;
  std::string code_;
  std::string latin_;
  Map entrez_;
  std::set<Provider> told_;
};

}  // namespace

OptionTable options_of(Request& request) {
  OptionTable table;
  table.text("species", "NAME", request.species, "human, mouse, or for go and reactome another");
  table.text("release", "NAME", request.release, "MSigDB's release");
  table.text("mirror", "URL", request.mirror, "Get https://host/path as URL/host/path");
  return table;
}

std::vector<std::string> all_names() {
  std::vector<std::string> names = {"ids"};
  for (const io::KnownCollection& known : io::known_collections) names.emplace_back(known.name);
  return names;
}

void fulfil(const Request& request, const std::function<void(const std::string&)>& tell) {
  const std::vector<std::string> known = all_names();
  for (const std::string& name : request.names) {
    if (std::ranges::count(known, name) == 0)
      throw InputError(fmt::format("there is nothing named {} to download", quote(name)),
                       fmt::format("Choose from: {}.", fmt::join(known, ", ")));
  }
  Downloads downloads(request, tell);
  for (const std::string& name : request.names) downloads.get(name);
}

}  // namespace permsea::download
