// Which of the files in a run's folder permsea may replace.
#pragma once

#include "cli/invocation.hpp"

namespace permsea::cli {

/// Throws InputError if the run would replace one of its own inputs or, without --overwrite, a
/// file that permsea did not write. The folder must be locked.
void claim_outputs(const Invocation& invocation, const Study& study);

/// With --overwrite, removes what was made from the results that are about to be replaced.
void clear_old_analysis(const Invocation& invocation, const Study& study);

}  // namespace permsea::cli
