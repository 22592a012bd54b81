#include "report/found_files.hpp"

#include <algorithm>
#include <fstream>

namespace permsea::report {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> entries_of(const fs::path& folder, fs::file_type type) {
  std::vector<fs::path> found;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (entry.symlink_status(error).type() == type) found.push_back(entry.path());
  }
  return found;
}

}  // namespace

std::string contents_of(const fs::path& file, std::uintmax_t most) {
  std::error_code error;
  if (!fs::is_regular_file(fs::symlink_status(file, error))) return {};
  const std::uintmax_t size = fs::file_size(file, error);
  std::string text(error ? 0 : std::min(size, most), '\0');
  std::ifstream stream(file, std::ios::binary);
  text.resize(stream.read(text.data(), text.size()).gcount());
  return text;
}

std::vector<fs::path> files_below(const fs::path& folder) {
  auto files = entries_of(folder, fs::file_type::regular);
  for (const auto& inner : entries_of(folder, fs::file_type::directory)) {
    const auto more = entries_of(inner, fs::file_type::regular);
    files.insert(files.end(), more.begin(), more.end());
  }
  return files;
}

}  // namespace permsea::report
