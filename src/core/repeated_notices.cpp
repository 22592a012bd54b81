#include "core/repeated_notices.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace permsea {

void for_each_input(std::size_t count, Notices& notices,
                    const std::function<void(std::size_t, Notices&)>& work, const char* noun) {
  constexpr std::size_t inputs_in_full = 5;
  struct Kind {
    Notice first;
    std::vector<std::string> other_subjects;
  };
  std::vector<Kind> kinds;
  for (std::size_t index = 0; index < count; ++index) {
    Notices held;
    held.allow(notices.allowed());
    work(index, count <= inputs_in_full ? notices : held);
    for (const Notice& notice : held.all()) {
      const auto known = std::ranges::find_if(kinds, [&](const Kind& kind) {
        return kind.first.code == notice.code && kind.first.level == notice.level;
      });
      if (known == kinds.end()) {
        kinds.push_back({notice, {}});
      } else {
        known->other_subjects.push_back(notice.subject);
      }
    }
  }
  for (auto& [notice, others] : kinds) {
    notice.text += likewise(others, noun);
    notices.add(notice);
  }
}

std::string likewise(const std::vector<std::string>& others, const std::string& noun) {
  if (others.empty()) return {};
  return fmt::format(" (likewise in {}: {})", counted(others.size(), "more " + noun),
                     examples(others));
}

}  // namespace permsea
