// The species that permsea knows by name, and how their genes are told apart.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

namespace permsea::io {

struct Species {
  std::string_view name;
  std::string_view latin;
  std::string_view code;     ///< UniProt's, by which GO names its files.
  std::string_view ensembl;  ///< What comes before the digits of a gene's id, if it has such ids.
};

inline constexpr std::array<Species, 12> known_species = {{
    {"human", "Homo sapiens", "HUMAN", "ENSG"},
    {"mouse", "Mus musculus", "MOUSE", "ENSMUSG"},
    {"rat", "Rattus norvegicus", "RAT", "ENSRNOG"},
    {"zebrafish", "Danio rerio", "DANRE", "ENSDARG"},
    {"fly", "Drosophila melanogaster", "DROME", "FBgn"},
    {"worm", "Caenorhabditis elegans", "CAEEL", "WBGene"},
    {"yeast", "Saccharomyces cerevisiae", "YEAST", ""},
    {"arabidopsis", "Arabidopsis thaliana", "ARATH", ""},
    {"chicken", "Gallus gallus", "CHICK", "ENSGALG"},
    {"pig", "Sus scrofa", "PIG", "ENSSSCG"},
    {"cow", "Bos taurus", "BOVIN", "ENSBTAG"},
    {"dog", "Canis familiaris", "CANLF", "ENSCAFG"},
}};

/// What most of some genes' names are.
struct Naming {
  enum class Kind { unknown, symbols, ensembl, entrez };
  Kind kind = Kind::unknown;
  std::string species = {};  ///< Of symbols: human for capitals, and mouse for such as Trp53.
};

[[nodiscard]] Naming naming_of(std::span<const std::string> names);

}  // namespace permsea::io
