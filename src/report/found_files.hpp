// Looks at what is in a folder, without following a link or opening anything but a plain file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace permsea::report {

/// Up to `most` bytes from the start of `file`. Empty unless it is a plain file that can be read.
[[nodiscard]] std::string contents_of(const std::filesystem::path& file,
                                      std::uintmax_t most = UINTMAX_MAX);

/// The plain files in `folder`, and in the folders directly inside it.
[[nodiscard]] std::vector<std::filesystem::path> files_below(const std::filesystem::path& folder);

}  // namespace permsea::report
