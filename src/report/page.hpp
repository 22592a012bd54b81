// report.html: the files in page/, and the data that they show, as one document.
#pragma once

#include <span>
#include <string>

#include "io/record/results_file.hpp"

namespace permsea::report {

[[nodiscard]] std::string report_page(const io::ResultsFile& file,
                                      std::span<const io::StoredContrast> contrasts,
                                      unsigned threads);

/// JSON has "<" only inside strings, and without it no name can end the element that holds the
/// data.
[[nodiscard]] std::string without_tags(std::string_view json);

}  // namespace permsea::report
