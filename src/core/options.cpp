#include "core/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace permsea {

std::string with_flags(std::string_view message) {
  std::string text;
  for (std::size_t open = 0; (open = message.find('`')) != std::string_view::npos;) {
    const std::size_t close = message.find('`', open + 1);
    if (close == std::string_view::npos) break;
    const std::string_view quoted = message.substr(open + 1, close - open - 1);
    std::string name(quoted.substr(0, quoted.find('=')));
    if (name.empty() ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string::npos) {
      text += message.substr(0, close + 1);
    } else {
      std::ranges::replace(name, '_', '-');
      text.append(message.substr(0, open)).append("--").append(name);
      if (name.size() < quoted.size()) text.append(" ").append(quoted.substr(name.size() + 1));
    }
    message.remove_prefix(close + 1);
  }
  return text.append(message);
}

std::string without_flags(std::string_view message) {
  std::string text;
  for (std::size_t at = 0; (at = message.find("--")) != std::string_view::npos;) {
    text += message.substr(0, at);
    const std::string flag(
        message.substr(at, message.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", at) - at));
    // Within backticks it is part of a whole command.
    const bool is_option = flag.size() > 2 && (text.empty() || text.back() == ' ') &&
                           std::ranges::count(text, '`') % 2 == 0;
    text += is_option ? fmt::format("`{}`", replaced(flag.substr(2), "-", "_")) : flag;
    message.remove_prefix(at + flag.size());
  }
  return text.append(message);
}

}  // namespace permsea
