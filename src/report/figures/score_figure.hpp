// `permsea report --figure` on a folder of scores.
#pragma once

#include <filesystem>
#include <vector>

#include "report/report.hpp"

namespace permsea::report {

/// Draws the heat map of scores by group, or by sample, and returns its files. Throws InputError if
/// anything else is asked for, or if there are many cells and no groups.
std::vector<std::filesystem::path> draw_scores(const ReportRequest& request);

}  // namespace permsea::report
