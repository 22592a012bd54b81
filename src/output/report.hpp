// report.html: one page that works offline.
#pragma once

#include <filesystem>

namespace permsea::output {

/// Writes the report of the results.h5 in `folder`, and needs nothing else. Throws InputError if
/// that file cannot be read, and RunError if the report cannot be written.
void write_report(const std::filesystem::path& folder);

}  // namespace permsea::output
