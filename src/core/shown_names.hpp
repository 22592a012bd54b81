// What people read in place of ids: genes' symbols and sets' titles. No result depends on them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/names.hpp"

namespace permsea {

/// Whether `names` read as TP53 and Trp53 do, and not as accessions, probes or sentences.
[[nodiscard]] bool are_symbols(std::span<const std::string_view> names);

/// The symbols that the inputs give to ids. An id keeps its first.
class GeneSymbols {
 public:
  void add(std::string_view id, std::string_view symbol);
  /// Empty if it has none.
  [[nodiscard]] std::string_view of(std::string_view id) const;
  /// Each of `ids` as its symbol, or as itself if it has none. Empty if none has one.
  [[nodiscard]] std::vector<std::string> of_each(std::span<const std::string> ids) const;

 private:
  NameIndex ids_;
  std::vector<std::string> symbols_;
};

/// Each of `names`, but "apoptosis (GO:0006915)" for an accession with a description of its own.
[[nodiscard]] std::vector<std::string> titles_of(std::span<const std::string> names,
                                                 std::span<const std::string> descriptions);

}  // namespace permsea
