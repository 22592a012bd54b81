// The collections that can be downloaded, and then named with --sets.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace permsea::io {

struct KnownCollection {
  enum class Provider { msigdb, reactome, go };
  std::string_view name;
  Provider provider;
  std::string_view human;  ///< MSigDB's name for it, or GO's letter for its aspect.
  std::string_view mouse;  ///< Empty if MSigDB has none for mice.
};

inline constexpr auto known_collections = [] {
  using enum KnownCollection::Provider;
  return std::to_array<KnownCollection>({
      {"hallmark", msigdb, "h.all", "mh.all"},
      {"positional", msigdb, "c1.all", "m1.all"},
      {"curated", msigdb, "c2.all", "m2.all"},
      {"pathways", msigdb, "c2.cp", "m2.cp"},
      {"wikipathways", msigdb, "c2.cp.wikipathways", "m2.cp.wikipathways"},
      {"regulatory", msigdb, "c3.all", "m3.all"},
      {"computational", msigdb, "c4.all", ""},
      {"ontology", msigdb, "c5.all", "m5.all"},
      {"oncogenic", msigdb, "c6.all", ""},
      {"immunologic", msigdb, "c7.all", "m7.all"},
      {"cell-types", msigdb, "c8.all", "m8.all"},
      {"reactome", reactome, "", ""},
      {"go", go, "P", ""},
      {"go-mf", go, "F", ""},
      {"go-cc", go, "C", ""},
  });
}();

/// Null if there is none.
[[nodiscard]] inline const KnownCollection* find_collection(std::string_view name) {
  const auto* const found = std::ranges::find(known_collections, name, &KnownCollection::name);
  return found == known_collections.end() ? nullptr : found;
}

}  // namespace permsea::io
