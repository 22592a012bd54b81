// Signs that a matrix is not the normalised expression of independent samples.
#pragma once

#include <string>

#include "core/notices.hpp"
#include "core/study.hpp"

namespace permsea::study {

/// Warns of raw counts, unequal library sizes, and samples that look like single cells.
void warn_of_unfit_expression(const Study& study, const std::string& origin, Notices& notices);

}  // namespace permsea::study
