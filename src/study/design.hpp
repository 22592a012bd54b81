// From what is known of the samples to the comparisons that were asked for.
#pragma once

#include <vector>

#include "core/notices.hpp"
#include "core/options.hpp"
#include "core/study.hpp"
#include "core/tables.hpp"
#include "study/vectors.hpp"

namespace permsea::study {

/// Contrasts with their names, metric, samples, labels and blocks; not yet their genes.
/// Throws InputError if a column or class that the options name does not exist.
[[nodiscard]] std::vector<Contrast> design_contrasts(const Sheet& sheet, const Names& samples,
                                                     const Options& options, Notices& notices);

}  // namespace permsea::study
