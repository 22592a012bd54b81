// Declares `overlap`.
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "analysis/option_checks.hpp"
#include "cli/commands.hpp"
#include "cli/invocation.hpp"
#include "cli/numbers.hpp"

namespace permsea::cli {

CLI::App* add_overlap(CLI::App& app, Invocation& invocation, bool& check) {
  CLI::App* const command = app.add_subcommand(
      "overlap", "Test gene sets in plain lists of genes, against their background");
  const auto lists = std::make_shared<io::ListInputs>();
  command->callback([&invocation, lists] { invocation.overlap = *lists; });
  Options& options = invocation.options;
  RunOptions& run = invocation.run;
  const auto count = [&](const char* flag, std::uint32_t& value, std::uint32_t most,
                         const char* help) {
    const auto parse = [flag, most, &value](const std::string& text) {
      value = parse_count(flag, text, 1, most);
    };
    return command->add_option_function<std::string>(flag, parse, help)
        ->default_str(value > 0 ? std::to_string(value) : "")
        ->type_name("N");
  };

  add_overlap_input_flags(*command, *lists, invocation.input, options);
  command->option_defaults()->group("Input");
  command->add_flag("--check", check,
                    "Read and match everything, say what would be tested, and compute nothing");
  command->add_flag("--strict", options.strict, "Fail if any list has to be skipped");

  command->option_defaults()->group("Statistic");
  count("--min-size", options.min_size, UINT32_MAX, "Smallest set to test, after matching");
  count("--max-size", options.max_size, UINT32_MAX, "Largest set to test, after matching");
  command
      ->add_option_function<std::string>(
          "--adjust",
          [&options](const std::string& text) {
            options.adjust = Adjust(parse_choice("--adjust", text, adjust_names));
          },
          "pooled or collection: adjust p-values over all the sets, or within each file of sets")
      ->default_str("pooled")
      ->type_name("NAME");

  command->option_defaults()->group("Output");
  command->add_option("--out", run.out, "Folder for the results")->type_name("DIR");
  command->add_flag("--overwrite", run.overwrite, "Replace another analysis in that folder");
  command->add_flag_callback(
      "--no-report", [&run] { run.report = false; }, "Do not write report.html");
  command->add_flag("--quiet", run.quiet, "Print only warnings and errors");

  command->option_defaults()->group("Hardware (never changes a result)");
  count("--threads", invocation.rank.threads, analysis::most_threads,
        "Threads [default: every core]");
  command->footer("Exit status: 0 done, 1 failed, 2 bad usage or input, 75 stopped on a signal.");
  return command;
}

Invocation parse_overlap(int argc, char** argv) {
  Invocation invocation;
  bool check = false;
  const auto app = std::make_shared<CLI::App>("", "permsea");
  add_overlap(*app, invocation, check);
  try {
    app->parse(argc, argv);
  } catch (const CLI::Success& asked) {
    invocation.serial = [app, asked] { app->exit(asked); };
    return invocation;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what(), "See `permsea overlap --help`.");
  }
  invocation.command = check ? Invocation::Command::check : Invocation::Command::analysis;
  invocation.command_line = fmt::format("{}", fmt::join(argv, argv + argc, " "));
  analysis::require_valid(invocation.options);
  if (!check && invocation.run.out.empty()) {
    throw InputError("--out is required",
                     "Name a folder for the results, or pass --check to only read the inputs.");
  }
  return invocation;
}

}  // namespace permsea::cli
