// Keeps a thousand files from giving the same notice a thousand times.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/notices.hpp"

namespace permsea::study {

/// Calls work(index, notices) for each of `files` in turn. With more than a few files, each kind of
/// notice then reaches `notices` once, for the first file that gave it, with the others named.
void for_each_file(const std::vector<std::string>& files, Notices& notices,
                   const std::function<void(std::size_t, Notices&)>& work);

/// " (likewise in 2 more lists: A, B)", or nothing if there are no `others`.
[[nodiscard]] std::string likewise(const std::vector<std::string>& others, const std::string& noun);

}  // namespace permsea::study
