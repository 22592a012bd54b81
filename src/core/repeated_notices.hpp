// Keeps a thousand files from giving the same notice a thousand times.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/notices.hpp"

namespace permsea {

/// Calls work(index, notices) for each of `count` inputs in turn. With more than a few, each code
/// then reaches `notices` once, for the first input that gave it, with the other subjects named.
void for_each_input(std::size_t count, Notices& notices,
                    const std::function<void(std::size_t, Notices&)>& work,
                    const char* noun = "file");

/// " (likewise in 2 more lists: A, B)", or nothing if there are no `others`.
[[nodiscard]] std::string likewise(const std::vector<std::string>& others, const std::string& noun);

}  // namespace permsea
