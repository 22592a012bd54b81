// The subcommands. Each add_* function declares one, and returns what to call if it was chosen.
#pragma once

#include <functional>

#include "core/options.hpp"
#include "io/input_options.hpp"
#include "io/list_inputs.hpp"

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

struct Invocation;

/// If it is chosen, it fills `invocation`, and sets `check` for --check.
CLI::App* add_overlap(CLI::App& app, Invocation& invocation, bool& check);

/// parse_command_line(), for a line that begins with `overlap`.
[[nodiscard]] Invocation parse_overlap(int argc, char** argv);

/// Declares the flags behind `input` that apply to `mode`, in the help group "Input".
void add_input_flags(CLI::App& command, Mode mode, io::InputOptions& input, Options& options);

/// The same for `score`, which uses only `values` and the rules for identifiers in `options`.
void add_score_input_flags(CLI::App& command, io::InputOptions& input, Options& options);

/// The same for `overlap`, which uses only `match` in `options`.
void add_overlap_input_flags(CLI::App& command, io::ListInputs& lists, io::InputOptions& input,
                             Options& options);

}  // namespace permsea::cli
