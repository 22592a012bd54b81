// The subcommands that every rank takes part in. Each is collective, and throws AgreedError.
#pragma once

#include <atomic>

#include "cli/invocation.hpp"

namespace permsea::cli {

/// `preranked` and `phenotype`. `stop` is set by signals.
void run_analysis(cluster::World& world, const Invocation& invocation,
                  const std::atomic<bool>& stop);

/// Either of those with --check.
void run_check(cluster::World& world, const Invocation& invocation);

void run_devices(cluster::World& world, const Invocation& invocation);

}  // namespace permsea::cli
