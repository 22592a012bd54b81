// report.html: the files in page/, and the data that they show, as one document.
#pragma once

#include <span>
#include <string>

#include "output/results_file.hpp"

namespace permsea::output {

[[nodiscard]] std::string report_page(const ResultsFile& file,
                                      std::span<const StoredContrast> contrasts);

}  // namespace permsea::output
