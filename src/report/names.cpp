#include "report/names.hpp"

#include <utf8proc.h>
#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "core/collect.hpp"

namespace permsea::report {
namespace {

constexpr std::size_t longest_file_name = 100;

/// Calls visit(character, its bytes). A byte that is not UTF-8 counts as a space.
void for_each_character(std::string_view text, const auto& visit) {
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &character);
    visit(size > 0 ? character : ' ', text.substr(0, std::max<std::ptrdiff_t>(size, 1)));
    text.remove_prefix(std::max<std::ptrdiff_t>(size, 1));
  }
}

/// What names that a file system may take for one have in common.
std::u32string without_case(std::string_view name) {
  std::u32string key;
  for_each_character(
      name, [&](int character, std::string_view) { key.push_back(utf8proc_tolower(character)); });
  return key;
}

std::string plain(std::string_view name) {
  std::string stem;
  for_each_character(name, [&](int character, std::string_view bytes) {
    if (stem.size() >= longest_file_name) return;
    const char kind = *utf8proc_category_string(character);
    if (kind == 'L' || kind == 'N' ||
        (!stem.empty() && (kind == 'M' || character == '.' || character == '-'))) {
      stem += bytes;
    } else if (!stem.empty() && stem.back() != '_') {
      stem.push_back('_');
    }
  });
  stem.resize(stem.find_last_not_of("_.") + 1);
  return stem.empty() ? "unnamed" : stem;
}

}  // namespace

std::vector<std::string> file_names(std::span<const std::string> names) {
  std::vector<std::string> stems;
  std::unordered_map<std::u32string, std::size_t> uses;
  for (const auto& name : names) {
    const auto stem = plain(name);
    const std::size_t use = ++uses[without_case(stem)];
    // plain() never leaves two underscores together, so a numbered name cannot meet another.
    stems.push_back(use == 1 ? stem : stem + "__" + std::to_string(use));
  }
  return stems;
}

std::vector<std::string> contrast_folders(const io::ResultsFile& file) {
  return contrast_folders(collect(file.contrasts(), &io::StoredContrast::name));
}

std::vector<std::string> contrast_folders(std::span<const std::string> contrasts) {
  return contrasts.size() == 1 ? std::vector<std::string>(1) : file_names(contrasts);
}

}  // namespace permsea::report
