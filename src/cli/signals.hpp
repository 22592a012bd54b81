// SIGINT, SIGTERM and SIGUSR1 ask for a checkpoint. A second SIGINT ends the process at once.
#pragma once

#include <atomic>

namespace permsea::cli {

/// Returns the flag that such a signal sets. Call it once, before any thread starts.
[[nodiscard]] const std::atomic<bool>& watch_signals();

/// From now on the first signal ends the process, as there is nothing to save.
void end_on_signals();

}  // namespace permsea::cli
