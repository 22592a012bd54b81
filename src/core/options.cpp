#include "core/options.hpp"

#include <algorithm>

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

}  // namespace permsea
