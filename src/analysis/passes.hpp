// The statistical procedure for one block: a pilot, the permutations, and the refinement.
#pragma once

#include <functional>

#include "analysis/schedule/rounds.hpp"
#include "analysis/source.hpp"

namespace permsea::analysis {

/// Does all that is left of `block`, and calls `save` when a checkpoint is due. Afterwards its
/// contrasts have their joint cuts and further counts, and its states hold the whole tallies and
/// exactly the estimates that Null::summarise() wants. Returns whether anything was left. Throws as
/// Rounds::complete() does.
bool finish_block(Block& block, const Source& source, Rounds& rounds,
                  const std::function<void()>& save);

}  // namespace permsea::analysis
