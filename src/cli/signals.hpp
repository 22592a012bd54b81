// SIGINT, SIGTERM and SIGUSR1 ask for a checkpoint. A second SIGINT ends the process at once.
#pragma once

#include <atomic>

namespace permsea::cli {

/// Returns the flag that such a signal sets. Call it once, before any thread starts.
[[nodiscard]] const std::atomic<bool>& watch_signals();

/// Until this is called there is no work to save, and an input may be a pipe that never ends. So a
/// signal then ends the process, with the status for a stop, unless reading ends within moments.
void inputs_are_read();

/// From now on the first signal ends the process, as there is nothing to save. So does a closed
/// pipe.
void end_on_signals();

}  // namespace permsea::cli
