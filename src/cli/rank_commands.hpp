// The subcommands that involve every rank. Rank 0 calls them, and each throws Error.
#pragma once

#include <atomic>

#include "analysis/executor.hpp"
#include "cli/invocation.hpp"

namespace permsea::cli {

/// `preranked`, `phenotype` and `model`. `stop` is set by signals.
void run_analysis(const Invocation& invocation, analysis::Executor& executor,
                  const std::atomic<bool>& stop);

/// Any of those with --check.
void run_check(const Invocation& invocation);

/// `score`, and the same with --check.
void run_score(const Invocation& invocation, analysis::Executor& executor,
               const std::atomic<bool>& stop);
void run_score_check(const Invocation& invocation);

/// `overlap`, with or without --check. The other ranks only wait for it.
void run_overlap(const Invocation& invocation, const std::atomic<bool>& stop);

/// Of the flags for hardware that change nothing in this run.
void warn_of_idle_flags(const Invocation& invocation, Notices& notices);

void run_devices(const Invocation& invocation, analysis::Executor& executor);

}  // namespace permsea::cli
