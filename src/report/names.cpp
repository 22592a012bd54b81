#include "report/names.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <unordered_map>

#include "core/text.hpp"

namespace permsea::report {
namespace {

constexpr std::size_t longest_file_name = 100;

// The length of the character that `text` begins with, or 0 if XML does not allow it.
std::size_t xml_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead < 0x20 ? 0 : 1;
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC0 || lead > 0xF4 || text.size() < length) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const unsigned char next : text.substr(1, length - 1)) {
    if ((next & 0xC0U) != 0x80) return 0;
    code = code << 6U | (next & 0x3FU);
  }
  constexpr std::array<char32_t, 3> least_code = {0x80, 0x800, 0x10000};
  const bool allowed =
      code < 0xD800 || (code >= 0xE000 && code <= 0xFFFD) || (code >= 0x10000 && code <= 0x10FFFF);
  return allowed && code >= least_code[length - 2] ? length : 0;
}

std::string plain(std::string_view name) {
  std::string stem;
  for (const unsigned char letter : name) {
    if (std::isalnum(letter) != 0 || (!stem.empty() && (letter == '.' || letter == '-'))) {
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

std::string xml_text(std::string_view name) {
  std::string text;
  while (!name.empty()) {
    const std::size_t length = xml_character(name);
    if (length == 0) {
      text += "\uFFFD";
    } else if (std::string_view("<>&").find(name.front()) != std::string_view::npos) {
      text += "&#" + std::to_string(name.front()) + ";";
    } else {
      text += name.substr(0, length);
    }
    name.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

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
  return names.size() == 1 ? std::vector<std::string>(1) : file_names(names);
}

}  // namespace permsea::report
