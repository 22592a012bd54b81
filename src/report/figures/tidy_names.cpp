#include "report/figures/tidy_names.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "core/text.hpp"

namespace permsea::report {
namespace {

using Words = std::vector<std::string>;

// MSigDB's prefixes, each as a sentence would spell it.
constexpr std::string_view sources =
    "Hallmark GOBP GOCC GOMF GO KEGG Reactome BioCarta PID WP HP MP";

// Words that the rules below would get wrong. The last lines are English words that are also the
// symbols of genes, or that have no vowel.
constexpr std::string_view spellings =
    "DNA RNA mRNA tRNA rRNA miRNA ncRNA snRNA snoRNA lncRNA ssDNA dsDNA dsRNA ATP ADP AMP cAMP "
    "cGMP NAD NADH NADP NADPH CoA ATPase GTPase GTPases UV ROS ER ECM EMT TCA HIV EBV AML ESC MAPK "
    "ERK MEK AKT JAK STAT RAS RAF RHO RAC NOTCH SMAD EGF VEGF IGF IFN IFNA IFNB IL TNFA HIF AMPK "
    "PPAR NMDA GABA GPI APC HDAC SUMO ABC NFAT CREB PKA HOX MYC KRAS UTR NK Golgi I II III IV VI A "
    "B T "
    "cell set rest impact large clock was cat max mice tank pigs gap coil fat fate mars camp "
    "she sun son spin tube wars ache by cyst lymph";

Words split(std::string_view text, char separator) {
  Words words;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (end > 0) words.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return words;
}

// By their lower case. Of two spellings, the first holds.
std::map<std::string, std::string> dictionary_of(std::string_view words) {
  std::map<std::string, std::string> dictionary;
  for (const std::string& word : split(words, ' ')) dictionary.emplace(lower_case(word), word);
  return dictionary;
}

bool is_small_letter(char c) { return c >= 'a' && c <= 'z'; }

struct Tidied {
  std::string name;
  std::string source;  ///< What was taken off, if anything.
};

class Tidier {
 public:
  explicit Tidier(std::span<const std::string> genes) : genes_(genes.begin(), genes.end()) {
    spellings_.emplace("dn", "down");
  }

  [[nodiscard]] Tidied tidy(const std::string& name) const {
    const bool is_in_capitals = std::ranges::none_of(name, is_small_letter);
    Tidied tidied = is_in_capitals && name.find('_') != name.npos && name.find(' ') == name.npos
                        ? from_capitals(name)
                        : without_accession(name);
    if (tidied.name.empty()) return {name, ""};
    // Not "mRNA" or "p53".
    const std::string first = tidied.name.substr(0, tidied.name.find_first_of(" -,"));
    if (!first.empty() && std::ranges::all_of(first, is_small_letter)) tidied.name[0] += 'A' - 'a';
    return tidied;
  }

 private:
  // Enrichr's "DNA repair (GO:0006281)".
  static Tidied without_accession(const std::string& name) {
    const std::size_t at = name.rfind(" (GO:");
    if (at == name.npos || !name.ends_with(')')) return {name, ""};
    return {name.substr(0, at), name.substr(at + 2, name.size() - at - 3)};
  }

  [[nodiscard]] Tidied from_capitals(const std::string& name) const {
    Tidied tidied;
    Words words = split(name, '_');
    if (words.size() > 1 && sources_.contains(lower_case(words[0]))) {
      tidied.source = sources_.at(lower_case(words[0]));
      words.erase(words.begin());
    }
    for (const std::string& word : words) {
      tidied.name.append(tidied.name.empty() ? "" : " ").append(spelt(word));
    }
    return tidied;
  }

  [[nodiscard]] std::string spelt(const std::string& word) const {
    const std::string lower = lower_case(word);
    if (spellings_.contains(lower)) return spellings_.at(lower);
    const bool is_symbol = !std::ranges::all_of(lower, is_small_letter) || genes_.contains(word) ||
                           (lower.find_first_of("aeiouy") == lower.npos && lower != "vs");
    return is_symbol ? word : lower;
  }

  std::unordered_set<std::string_view> genes_;
  std::map<std::string, std::string> sources_ = dictionary_of(sources);
  std::map<std::string, std::string> spellings_ = dictionary_of(spellings);
};

// Calls respell(i) for each name that another equals but for case. Returns whether one changed.
bool respell_alike(Words& names, const auto& respell) {
  std::unordered_map<std::string, std::size_t> uses;
  for (const std::string& name : names) ++uses[lower_case(name)];
  bool changed = false;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (uses[lower_case(names[i])] < 2) continue;
    const std::string other = respell(i);
    changed |= other != names[i];
    names[i] = other;
  }
  return changed;
}

}  // namespace

std::vector<std::string> tidy_names(std::span<const std::string> sets,
                                    std::span<const std::string> genes) {
  const Tidier tidier(genes);
  Words names;
  Words with_source;
  for (const std::string& set : sets) {
    const auto [name, source] = tidier.tidy(set);
    names.push_back(name);
    with_source.push_back(source.empty() ? name : std::string(name).append(" (" + source + ")"));
  }
  respell_alike(names, [&](std::size_t i) { return with_source[i]; });
  // A whole name that comes back may be what a third set was tidied to.
  while (respell_alike(names, [&](std::size_t i) { return sets[i]; })) {
  }
  return names;
}

}  // namespace permsea::report
