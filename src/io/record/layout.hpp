// Names and numbers that the writer and the readers of a run's folder must agree on.
#pragma once

#include <cstdint>

namespace permsea::io {

inline constexpr const char* results_name = "results.h5";
inline constexpr const char* report_name = "report.html";

/// Raised when a dataset of results.h5 is removed or changes its meaning, not when one is added.
inline constexpr std::int64_t results_format_version = 1;

}  // namespace permsea::io
