// Brings the data and the sets to one species and one kind of name, with what the cache holds.
#pragma once

#include "core/notices.hpp"
#include "core/tables.hpp"
#include "io/cache/cache.hpp"
#include "io/cache/species.hpp"

namespace permsea::io {

/// Whether a value of --sets names downloaded sets, and no file. Throws InputError, with the
/// command that gets them, if it names sets that have not been downloaded.
[[nodiscard]] bool names_cached_sets(const std::string& given);

class SpeciesMatch {
 public:
  /// `genes` are the data's. Each map that is used is added to `files`.
  SpeciesMatch(const std::vector<std::string>& genes, std::vector<InputFile>& files,
               Notices& notices);

  /// The data's own, or else one that orthologues lead to. Throws InputError if there is none.
  [[nodiscard]] CachedFile sets_named(const std::string& name) const;

  /// From the data's ids to symbols. Nothing unless the data has ids, and the map is at hand.
  [[nodiscard]] const std::optional<Chip>& map_of_ids() const { return ids_; }

  /// Returns that map if `sets` need it, and respells those of another species. Throws InputError
  /// where either is needed and not at hand.
  [[nodiscard]] std::optional<Chip> reconcile(Collection& sets, Match match);

 private:
  void find_map(const std::vector<std::string>& genes);
  void respell(Collection& sets, const NameIndex& foreign, const CachedFile& orthologues);

  std::vector<InputFile>& files_;
  Notices& notices_;
  Naming naming_;
  NameIndex symbols_;
  std::optional<Chip> ids_;
  InputFile ids_file_;
};

}  // namespace permsea::io
