// Every kind of worker that rank 0 may ask the other ranks to hire.
#pragma once

#include <vector>

#include "analysis/block_worker.hpp"
#include "analysis/cell_blocks.hpp"
#include "cli/screen_worker.hpp"
#include "io/cells/cell_input.hpp"

namespace permsea::cli {

[[nodiscard]] inline std::vector<analysis::WorkerKind> worker_kinds() {
  return {analysis::cell_worker<io::open_cells_at>, screen_worker};
}

}  // namespace permsea::cli
