// Signs that a matrix is not the normalised expression of independent samples.
#pragma once

#include <span>
#include <string>

#include "core/notices.hpp"
#include "core/study.hpp"

namespace permsea::study {

/// Doubts samples that look like single cells, and zeros that stand for missing log values.
void check_expression(const Study& study, const std::string& origin, Notices& notices);

/// Doubts any of `samples` that is a copy of another.
void check_for_copies(const Study& study, std::span<const std::uint32_t> samples,
                      const std::string& origin, Notices& notices);

/// For values that are used as they are. Warns if they are skewed, or differ much between samples.
void warn_of_scale(const Study& study, const std::string& origin, Notices& notices);

}  // namespace permsea::study
