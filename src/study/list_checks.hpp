// Signs that a list is not all the measured genes, ranked by a statistic. Each returns what to warn
// of, or nothing.
#pragma once

#include <span>
#include <string>

namespace permsea::study {

/// `scores` are in byte order of their genes, with NaN for none.
[[nodiscard]] std::string doubt_of_order(std::span<const double> scores);

[[nodiscard]] std::string doubt_of_completeness(std::span<const double> scores);

}  // namespace permsea::study
