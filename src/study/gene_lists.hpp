// Plain lists of genes and their background to the study of `overlap`.
#pragma once

#include "core/notices.hpp"
#include "core/overlap.hpp"

namespace permsea::study {

/// Of `options`, only those that OverlapOptions has count. All that is dropped, merged or inferred
/// goes to `notices`. Throws InputError if a table is unusable or nothing can be tested.
[[nodiscard]] ListStudy assemble_lists(ListTables tables, const Options& options, Notices& notices);

}  // namespace permsea::study
