#include "io/cache/cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "io/atomic_file.hpp"
#include "io/text/byte_stream.hpp"
#include "permsea/error.hpp"

namespace permsea::io {
namespace {

namespace fs = std::filesystem;

/// Beside each file: a line with its release, and one with its checksum.
fs::path record_of(fs::path file) { return file += ".release"; }

}  // namespace

fs::path cache_folder() {
  for (const auto& [variable, below] : {std::pair{"PERMSEA_CACHE", ""},
                                        {"XDG_CACHE_HOME", "permsea"},
                                        {"HOME", ".cache/permsea"}}) {
    const char* const value =
        std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets it
    if (value != nullptr && *value != '\0') return fs::path(value) / below;
  }
  return "permsea-cache";
}

InputFile CachedFile::cited(InputFile read) const {
  if (read.checksum != checksum) {
    throw InputError(
        path.string() + " has changed since it was downloaded",
        fmt::format("Run `permsea download {} --species {}` again.",
                    path.extension() == ".gmt" ? path.stem().string() : "ids", species));
  }
  read.name = fmt::format("{}, {}, {}", path.stem().string(), species, release);
  return read;
}

std::optional<CachedFile> cached(const std::string& species, const std::string& file) {
  CachedFile found = {species, cache_folder() / species / file, {}, {}};
  std::ifstream record(record_of(found.path));
  if (!std::getline(record, found.release) || !std::getline(record, found.checksum))
    return std::nullopt;
  return found;
}

std::vector<CachedFile> cached_for_any_species(const std::string& file) {
  std::vector<CachedFile> all;
  std::error_code no_cache;
  for (const fs::directory_entry& folder : fs::directory_iterator(cache_folder(), no_cache)) {
    if (auto one = cached(folder.path().filename(), file)) all.push_back(std::move(*one));
  }
  std::ranges::sort(all, {}, &CachedFile::species);
  return all;
}

void store_in_cache(const std::string& species, const std::string& file, const std::string& content,
                    const std::string& release) {
  const fs::path path = cache_folder() / species / file;
  std::error_code failure;
  fs::create_directories(path.parent_path(), failure);
  if (failure) fail_to_write(path.parent_path(), failure.value());
  write_file(path, content);
  write_file(record_of(path),
             fmt::format("{}\n{}\n", release, ByteStream(file, content).checksum()));
}

}  // namespace permsea::io
