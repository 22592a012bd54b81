#include "report/names.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "core/text.hpp"

namespace permsea::report {
namespace {

constexpr std::size_t longest_file_name = 100;

// Of ASCII, whatever locale the program around us has set.
bool is_letter_or_digit(unsigned char c) {
  return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

std::string plain(std::string_view name) {
  std::string stem;
  for (const unsigned char letter : name) {
    if (is_letter_or_digit(letter) || (!stem.empty() && (letter == '.' || letter == '-'))) {
      stem.push_back(static_cast<char>(letter));
    } else if (!stem.empty() && stem.back() != '_') {
      stem.push_back('_');
    }
  }
  stem.resize(std::min(stem.size(), longest_file_name));
  stem.resize(stem.find_last_not_of("_.") + 1);
  return stem.empty() ? "unnamed" : stem;
}

}  // namespace

std::vector<std::string> file_names(std::span<const std::string> names) {
  std::vector<std::string> stems;
  std::unordered_map<std::string, std::size_t> uses;
  for (const auto& name : names) {
    const auto stem = plain(name);
    const std::size_t use = ++uses[lower_case(stem)];
    // plain() never leaves two underscores together, so a numbered name cannot meet another.
    stems.push_back(use == 1 ? stem : stem + "__" + std::to_string(use));
  }
  return stems;
}

std::vector<std::string> contrast_folders(const io::ResultsFile& file) {
  std::vector<std::string> names;
  for (const auto& contrast : file.contrasts()) names.push_back(contrast.name);
  return contrast_folders(names);
}

std::vector<std::string> contrast_folders(std::span<const std::string> contrasts) {
  return contrasts.size() == 1 ? std::vector<std::string>(1) : file_names(contrasts);
}

}  // namespace permsea::report
