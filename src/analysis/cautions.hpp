// Warnings that any null's results can need, and that show once its contrasts are prepared.
#pragma once

#include "analysis/block.hpp"

namespace permsea::analysis {

/// Of tied scores, and of too few permutations or labelings to reach p = 0.05. Each kind is given
/// once for the block.
void warn_of_block(const Study& study, const nulls::Null& null, const Options& options,
                   const Block& block, Notices& notices);

}  // namespace permsea::analysis
