// Everything that is made from the results.h5 of `overlap`, and from nothing else. Each function
// throws as those of report.hpp do.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/overlap/file.hpp"
#include "report/report.hpp"

namespace permsea::report {

/// `permsea report` on such a folder. Returns the files that it wrote.
std::vector<std::filesystem::path> fulfil_overlap(const ReportRequest& request);

/// `lists` are indices into the study's.
[[nodiscard]] std::string overlap_page(const io::OverlapFile& file,
                                       std::span<const std::size_t> lists);

}  // namespace permsea::report
