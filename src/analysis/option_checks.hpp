// What no single option shows to be pointless.
#pragma once

#include "core/notices.hpp"
#include "core/options.hpp"
#include "core/tables.hpp"

namespace permsea::nulls {
class Null;
}

namespace permsea::analysis {

/// Warns of each option that was changed from its default, yet cannot affect this analysis.
void warn_of_idle_options(const Options& options, Mode mode, const nulls::Null& null,
                          const Tables& tables, Notices& notices);

}  // namespace permsea::analysis
