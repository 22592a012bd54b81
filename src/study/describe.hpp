// A study in words.
#pragma once

#include <string>

#include "core/study.hpp"

namespace permsea::study {

/// What would be tested, and what was dropped.
[[nodiscard]] std::string describe(const Study& study, const Options& options);

}  // namespace permsea::study
