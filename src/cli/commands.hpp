// The subcommands. Each add_* function declares one, and returns what to call if it was chosen.
#pragma once

#include <functional>

#include "core/options.hpp"
#include "io/input_options.hpp"

namespace CLI {
class App;
}

namespace permsea::cli {

/// A subcommand that only rank 0 carries out. `run` throws Error.
struct SerialCommand {
  CLI::App* command;
  std::function<void()> run;
};

[[nodiscard]] SerialCommand add_generate(CLI::App& app);
[[nodiscard]] SerialCommand add_report(CLI::App& app);

/// Declares the flags behind `input` that apply to `mode`, in the help group "Input".
void add_input_flags(CLI::App& command, Mode mode, io::InputOptions& input, Options& options);

/// The same for `score`, which uses only `values` and the rules for identifiers in `options`.
void add_score_input_flags(CLI::App& command, io::InputOptions& input, Options& options);

}  // namespace permsea::cli
