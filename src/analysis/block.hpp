// The unit in which contrasts are read, computed and committed, so that memory stays bounded.
#pragma once

#include <vector>

#include "core/contrast_state.hpp"
#include "nulls/null.hpp"

namespace permsea::analysis {

struct Block {
  std::size_t index = 0;
  std::vector<nulls::Prepared> contrasts;
  std::vector<ContrastState> states;  ///< One for each contrast.
  bool finished = false;              ///< The states hold all that the statistics need.
};

}  // namespace permsea::analysis
