// Every kind of worker that rank 0 may ask the other ranks to hire.
#pragma once

#include <vector>

#include "analysis/block_worker.hpp"

namespace permsea::cli {

[[nodiscard]] inline std::vector<analysis::WorkerKind> worker_kinds() { return {}; }

}  // namespace permsea::cli
