// Rows of options as the flags of a subcommand.
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"

namespace permsea::cli {
namespace {

CLI::Option* declare(CLI::App& command, const Option& row) {
  const std::string names = "--" + row.name + (row.alias.empty() ? "" : ",--" + row.alias);
  if (row.arity == Option::Arity::toggle)
    return command.add_flag_callback(
        names, [set = row.set] { set({"true"}); }, row.help);
  if (row.arity == Option::Arity::one) {
    return command.add_option_function<std::string>(
        names, [set = row.set](const std::string& text) { set({text}); }, row.help);
  }
  return command.add_option_function<Option::Texts>(names, row.set, row.help)
      ->allow_extra_args(row.arity == Option::Arity::several);
}

}  // namespace

void add_flags(CLI::App& command, const OptionTable& table) {
  for (const Option& row : table.rows()) {
    CLI::Option* const flag = declare(command, row)->group(row.heading);
    // As in Python and R, the opposite of --no-x is --x.
    if (row.name.starts_with("no-"))
      command.add_flag_callback("--" + row.name.substr(3), [set = row.set] { set({"false"}); })
          ->group("");
    if (row.arity == Option::Arity::toggle) continue;
    // The shell's completion finds the choices by their braces.
    flag->type_name(row.choices.empty()
                        ? row.value_name
                        : fmt::format("{}:{{{}}}", row.value_name, fmt::join(row.choices, ",")));
    flag->default_str(row.get().empty() ? row.usual : row.text());
    flag->required(row.is_required);
    if (row.is_parted_by_commas) flag->delimiter(',');
  }
}

}  // namespace permsea::cli
