// A run as an Excel workbook, in which no name can turn into a date, a number or a formula.
#pragma once

#include "report/figures/run_view.hpp"
#include "report/planned_files.hpp"

namespace permsea::report {

/// Plans xlsx/results.xlsx, if `request` asks for it: a sheet for each of the run's tables, one for
/// their columns' meanings, and one for the run. What Excel's limits changed is told, and is on
/// that last sheet. The arguments must outlive the writing.
void plan_workbook(const ReportRequest& request, const RunView& run, PlannedFiles& files);

}  // namespace permsea::report
