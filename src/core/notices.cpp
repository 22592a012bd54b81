#include "core/notices.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace permsea {

void Notices::add(const std::string& line) {
  const std::lock_guard lock(mutex_);
  lines_.push_back(line);
  if (say_) say_(line);
}

std::vector<std::string> Notices::lines() const {
  const std::lock_guard lock(mutex_);
  return lines_;
}

std::string examples(std::span<const std::string> names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 5);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) text += (i == 0 ? "" : ", ") + names[i];
  return shown < names.size() ? text + ", ..." : text;
}

std::string with_commas(std::size_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string counted(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

}  // namespace permsea
