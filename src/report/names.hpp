// Names come from the user's files and may hold anything. These make file names of them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/record/results_file.hpp"

namespace permsea::report {

/// A file name for each of `names`: letters, digits and "_.-" only, at most about 100 of them, not
/// beginning with a dot or a dash, and distinct even where the file system ignores case.
[[nodiscard]] std::vector<std::string> file_names(std::span<const std::string> names);

/// For each contrast, its folder inside that of the figures or of an export. Empty if it is alone.
[[nodiscard]] std::vector<std::string> contrast_folders(const io::ResultsFile& file);
[[nodiscard]] std::vector<std::string> contrast_folders(std::span<const std::string> contrasts);

inline constexpr const char* figures_folder = "figures";

}  // namespace permsea::report
