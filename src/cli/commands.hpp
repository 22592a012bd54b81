// The subcommands. What runs one throws Error.
#pragma once

#include <atomic>
#include <functional>

#include "analysis/schedule/executor.hpp"
#include "cli/invocation.hpp"

namespace CLI {
class App;
}

namespace permsea::cli {

/// What the rows are bound to must outlive the parsing.
void add_flags(CLI::App& command, const OptionTable& table);

/// A subcommand that only rank 0 carries out, and what to call if it was chosen.
struct SerialCommand {
  CLI::App* command;
  std::function<void()> run;
};

[[nodiscard]] SerialCommand add_download(CLI::App& app);
[[nodiscard]] SerialCommand add_generate(CLI::App& app);
[[nodiscard]] SerialCommand add_report(CLI::App& app);

/// Any analysis, with or without --check. `stop` is set by signals.
void run_analysis(const Invocation& invocation, analysis::Executor& executor, bool is_alone,
                  const std::atomic<bool>& stop);

void run_devices(const RankOptions& rank, analysis::Executor& executor);

}  // namespace permsea::cli
