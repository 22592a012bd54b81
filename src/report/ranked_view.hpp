// A results.h5, as the figures and the workbook see any run.
#pragma once

#include "io/record/results_file.hpp"
#include "report/figures/run_view.hpp"

namespace permsea::report {

/// RunView::settings, for the results.h5 of any analysis.
[[nodiscard]] Settings settings_of(const io::H5Reader& h5, const Settings& options);

/// The findings of compact results have no genes.
[[nodiscard]] RunView view_of(const io::ResultsFile& file);

}  // namespace permsea::report
