// Over-representation of gene sets in plain lists of genes, on arrays in memory. See
// docs/overlap.md.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "permsea/control.hpp"
#include "permsea/data.hpp"
#include "permsea/error.hpp"
#include "permsea/notice.hpp"
#include "permsea/options.hpp"

namespace permsea {

/// Chosen genes, in any order, such as the markers of one cluster.
struct GeneList {
  std::string name;
  std::vector<std::string> genes;  ///< They may repeat.
};

/// Every gene that could have been chosen for a list.
struct Background {
  std::span<const std::string> ids;  ///< They may repeat.
  /// If `ids` and the lists are probes: a map from those to genes, with "" for none.
  std::span<const std::string> probes = {};
  std::span<const std::string> genes = {};
};

/// Each option has the name and the default of its flag in `permsea overlap`, with underscores.
struct OverlapOptions {
  std::uint32_t min_size = 15;  ///< Of a set, after its members are matched to the background.
  std::uint32_t max_size = 500;
  Adjust adjust = Adjust::pooled;
  Match match = Match::loose;
  bool strict = false;  ///< A list that cannot be tested fails the analysis.
  /// Codes of doubts, such as "cut-list", that are warned of and do not stop the analysis.
  std::vector<std::string> allow = {};
};

/// One row of results.tsv.
struct SetOverlap {
  std::string set;
  std::uint32_t size = 0;
  std::uint32_t overlap = 0;
  double expected = 0;
  double odds_ratio = 0;  ///< Infinite if the list holds the whole set, or the set the whole list.
  double pval = 1;        ///< Never 0: at least the smallest normal double.
  double padj = 1;
  std::vector<std::string> genes;  ///< In both the list and the set, in byte order.
  double log10_pval = 0;           ///< Goes on where pval stops.
  std::string collection;
  std::string theme;  ///< Empty unless the set is significant.
};

struct TestedList {
  std::string name;
  std::uint32_t size = 0;            ///< Its distinct genes in the background.
  std::vector<std::string> outside;  ///< Those that the background lacks, which were left out.
  std::vector<SetOverlap> sets;      ///< Best first.
};

struct Overlaps {
  std::uint32_t background = 0;  ///< Its distinct genes.
  std::vector<TestedList> lists;
  std::vector<Notice> notices;
};

/// Tests whether each list holds more of each set than a random draw from the background would, by
/// the hypergeometric distribution, and gives the numbers of `permsea overlap`, bit for bit. It
/// computes on the CPU, and reports no progress.
///
/// It keeps the promises of permsea.hpp, and throws as its functions do.
[[nodiscard]] Overlaps overlap(std::span<const GeneList> lists, const Background& background,
                               std::span<const GeneSet> sets, const OverlapOptions& options = {},
                               const Control& control = {});

}  // namespace permsea
