// The gene sets and maps that `permsea download` keeps, in a folder for each species.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/study.hpp"

namespace permsea::io {

/// PERMSEA_CACHE, or permsea in the user's folder of caches.
[[nodiscard]] std::filesystem::path cache_folder();

struct CachedFile {
  std::string species;
  std::filesystem::path path;
  std::string release;  ///< Such as "MSigDB 2026.1.Hs".
  std::string checksum;

  /// Throws InputError unless `read` is what was stored. Returns it under a name that cites the
  /// release.
  [[nodiscard]] InputFile cited(InputFile read) const;
};

/// `file` is such as "hallmark.gmt".
[[nodiscard]] std::optional<CachedFile> cached(const std::string& species, const std::string& file);
/// Of every species that has it, in their byte order.
[[nodiscard]] std::vector<CachedFile> cached_for_any_species(const std::string& file);

void store_in_cache(const std::string& species, const std::string& file, const std::string& content,
                    const std::string& release);

}  // namespace permsea::io
