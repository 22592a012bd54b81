#include "cli/invocation.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <deque>
#include <memory>

#include "analyses/analysis.hpp"
#include "cli/commands.hpp"

namespace permsea::cli {
namespace {

/// Lets a config file's lines apply to the chosen subcommand without a section heading.
class SubcommandConfig : public CLI::ConfigTOML {
 public:
  explicit SubcommandConfig(const CLI::App& app) : app_(app) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    std::vector<CLI::ConfigItem> lines = CLI::ConfigTOML::from_config(input);
    for (CLI::ConfigItem& item : lines) {
      if (item.parents.empty() && !app_.get_subcommands().empty())
        item.parents = {app_.get_subcommands().front()->get_name()};
    }
    return lines;
  }

 private:
  const CLI::App& app_;
};

/// Its requests are filled in as the flags are parsed.
struct Parser {
  Parser()
      : app("Gene set enrichment analysis by permutation, on CPUs, GPUs and clusters.", "permsea") {
    app.set_version_flag("--version", "permsea " PERMSEA_VERSION);
    app.set_config("--config", "", "Read flags from a file of `name = value` lines")
        ->type_name("F");
    app.config_formatter(std::make_shared<SubcommandConfig>(app));
    app.allow_config_extras(CLI::config_extras_mode::error);
    app.fallthrough();
    app.require_subcommand(0, 1);
    app.footer(
        "Run `permsea SUBCOMMAND --help` for its flags. The same commands run under mpirun and "
        "srun.");
    for (const analyses::Analysis* analysis : analyses::all_analyses()) {
      for (const auto& [name, purpose] : analysis->subcommands()) {
        CLI::App& command = *app.add_subcommand(name, purpose);
        add_flags(command, options_of(requests.emplace_back(Request{name})));
        command.footer(
            "--config F reads any of these from a file of `name = value` lines.\n"
            "Exit status: 0 done, 1 failed, 2 bad usage or input, 75 stopped early with a "
            "checkpoint.");
      }
    }
    serial.push_back(add_download(app));
    serial.push_back(add_report(app));
    OptionTable of_ranks;
    add_rank_options(of_ranks, devices.rank);
    add_flags(*app.add_subcommand("devices", "Show what each rank sees and would use")->footer(""),
              of_ranks);
    serial.push_back(add_generate(app));
  }

  CLI::App app;
  std::deque<Request> requests;
  Request devices;
  std::vector<SerialCommand> serial;
};

Invocation parse(int argc, char** argv) {
  const auto parser = std::make_shared<Parser>();
  CLI::App& app = parser->app;
  Invocation invocation;
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& asked) {
    invocation.serial = [parser, asked] { parser->app.exit(asked); };
    return invocation;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw InputError(error.what(),
                     fmt::format("See `permsea {}--help`.",
                                 chosen.empty() ? "" : chosen.front()->get_name() + " "));
  }
  if (app.get_subcommands().empty()) {
    std::vector<std::string> names;
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
    throw InputError("a subcommand is required",
                     fmt::format("Use one of {}. See `permsea --help`.", fmt::join(names, ", ")));
  }
  for (const SerialCommand& command : parser->serial) {
    if (command.command->parsed()) invocation.serial = [parser, run = command.run] { run(); };
  }
  invocation.request = parser->devices;
  for (const Request& request : parser->requests) {
    if (!app.got_subcommand(request.analysis)) continue;
    require_valid(invocation.request = request);
  }
  if (invocation.writes_results() && invocation.request.run.out.empty()) {
    throw InputError("--out is required",
                     "Name a folder for the results, or pass --check to only read the inputs.");
  }
  return invocation;
}

bool is_on_command_line(const std::string& flag, int argc, char** argv) {
  return std::any_of(argv, argv + argc, [&](std::string_view word) {
    return word == flag || word.starts_with(flag + "=");
  });
}

std::string as_typed(int argc, char** argv) {
  std::string line;
  for (std::string word : std::vector<std::string>(argv, argv + argc)) {
    if (word.empty() || word.find_first_of(" \t\n'\"\\$`;&|<>()*?#") != std::string::npos) {
      word = "'" + CLI::detail::find_and_replace(word, "'", "'\\''") + "'";
    }
    line += (line.empty() ? "" : " ") + word;
  }
  return line;
}

}  // namespace

Invocation parse_command_line(int argc, char** argv) {
  Invocation invocation = parse(argc, argv);
  invocation.command_line = as_typed(argc, argv);
  OptionTable own;
  add_rank_options(own, invocation.request.rank);
  Arguments from_config = own.arguments();
  std::erase_if(from_config, [&](const auto& argument) {
    return is_on_command_line("--" + argument.first, argc, argv);
  });
  OptionTable inherited;
  add_rank_options(inherited, invocation.inherited);
  inherited.set(from_config);
  return invocation;
}

void take_own_flags(int argc, char** argv, RankOptions& rank) {
  CLI::App app;
  app.allow_extras()->set_help_flag();
  OptionTable table;
  add_rank_options(table, rank);
  add_flags(app, table);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what(), "See `permsea devices --help`.");
  }
}

}  // namespace permsea::cli
