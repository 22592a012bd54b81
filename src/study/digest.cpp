#include "study/digest.hpp"

#include <fmt/format.h>

#include "input/names.hpp"

namespace permsea::study {
namespace {

constexpr std::size_t files_in_full = 5;

/// The words of a notice, without its file, counts and examples.
std::string kind_of(std::string line, const std::string& file) {
  line.erase(0, line.find(": ") + 2);
  if (line.starts_with(file)) line.erase(0, file.size() + 1);
  line = line.substr(0, line.find_first_of(":;"));
  std::erase_if(line, [](char c) { return c == ',' || (c >= '0' && c <= '9'); });
  return line;
}

}  // namespace

void for_each_file(const std::vector<std::string>& files, Notices& notices,
                   const std::function<void(std::size_t, Notices&)>& work) {
  struct Kind {
    std::string first_line;
    std::vector<std::string> other_files;
  };
  input::NameIndex index;
  std::vector<Kind> kinds;
  for (std::size_t file = 0; file < files.size(); ++file) {
    Notices held;
    work(file, files.size() <= files_in_full ? notices : held);
    for (const std::string& line : held.lines()) {
      const std::size_t kind = index.add(kind_of(line, files[file]));
      if (kind == kinds.size()) {
        kinds.push_back({line, {}});
      } else {
        kinds[kind].other_files.push_back(files[file]);
      }
    }
  }
  for (const auto& [line, others] : kinds) {
    const std::string text = line.substr(line.find(": ") + 2) + likewise(others, "file");
    line.starts_with("note") ? notices.note(text) : notices.warn(text);
  }
}

std::string likewise(const std::vector<std::string>& others, const std::string& noun) {
  if (others.empty()) return {};
  return fmt::format(" (likewise in {}: {})", counted(others.size(), "more " + noun),
                     examples(others));
}

}  // namespace permsea::study
