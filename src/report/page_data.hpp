// What report.html knows, as JSON. page/data.js reads it.
#pragma once

#include <span>
#include <string>

#include "io/record/results_file.hpp"

namespace permsea::report {

/// Bounded in size, so that the page opens promptly whatever the run. The counts that it carries
/// let the page say what was left out.
[[nodiscard]] std::string page_data(const io::ResultsFile& file,
                                    std::span<const io::StoredContrast> contrasts,
                                    unsigned threads);

}  // namespace permsea::report
