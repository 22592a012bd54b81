#include "cli/invocation.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "analysis/option_checks.hpp"
#include "cli/commands.hpp"
#include "cli/numbers.hpp"
#include "nulls/controls/plan.hpp"
#include "nulls/null.hpp"

namespace permsea::cli {
namespace {

using analysis::most_permutations;

/// Declares the flags of one subcommand, under the heading last given.
class Flags {
 public:
  explicit Flags(CLI::App& command) : command_(command) {}
  void heading(const std::string& text) { heading_ = text; }

  CLI::Option* text(const std::string& name, const std::string& type, std::string& value,
                    const std::string& help) {
    return command_.add_option(name, value, help)
        ->capture_default_str()
        ->type_name(type)
        ->group(heading_);
  }

  void toggle(const std::string& name, bool& value, const std::string& help) {
    command_
        .add_flag_callback(
            name, [&value, given = !value] { value = given; }, help)
        ->group(heading_);
  }

  template <class Integer>
  CLI::Option* count(const std::string& name, Integer& value, std::uint64_t least,
                     std::uint64_t most, const std::string& help) {
    return parsed(name, "N", initial_of(value), help, [=, &value](const std::string& text) {
      value = parse_count(name, text, least, most);
    });
  }

  template <class Real>
  CLI::Option* number(const std::string& name, const std::string& type, Real& value, double least,
                      double most, const std::string& help) {
    return parsed(name, type, initial_of(value), help, [=, &value](const std::string& text) {
      value = parse_number(name, text, least, most);
    });
  }

  template <class Enum, class Target>
  void choice(const std::string& name, Target& value, std::span<const std::string_view> names,
              const std::string& help) {
    const Enum shown = std::optional<Enum>(value).value_or(Enum());
    parsed(name, "NAME", std::string(names[std::size_t(shown)]), help,
           [=, &value](const std::string& text) { value = Enum(parse_choice(name, text, names)); });
  }

 private:
  static std::string initial_of(const auto& value) { return fmt::format("{}", value); }
  template <class Value>
  static std::string initial_of(const std::optional<Value>& /*unset*/) {
    return {};
  }

  CLI::Option* parsed(const std::string& name, const std::string& type, const std::string& initial,
                      const std::string& help,
                      const std::function<void(const std::string&)>& parse) {
    return command_.add_option_function<std::string>(name, parse, help)
        ->default_str(initial)
        ->type_name(type)
        ->group(heading_);
  }

  CLI::App& command_;
  std::string heading_;
};

void add_rank_flags(Flags& flags, analysis::RankOptions& rank) {
  flags.heading("Hardware (never changes a result)");
  flags.text("--device", "NAME", rank.device,
             "auto, gpu, cpu, opencl, opencl:I, or none for a rank 0 that only coordinates; a list "
             "such as gpu,cpu goes to a node's ranks in turn");
  flags
      .count("--threads", rank.threads, 1, analysis::most_threads,
             "Threads of each rank [default: its share of the cores]")
      ->default_str("");
  flags.text("--simd", "NAME", rank.simd,
             "Instruction set of the CPU engine, as `devices` lists them [default: the best]");
  flags.text("--kernel-shape", "LIST", rank.kernel_shape,
             "Kernel tunables, such as keys=16,set-group=128 [default: by device]");
  flags.number("--device-timeout", "S", rank.device_timeout, 0.1, 1e9,
               "Give up on a GPU that is silent for S seconds, or ten times that while it starts");
}

void add_long_run_flags(Flags& flags, Invocation& invocation) {
  RunOptions& run = invocation.run;
  flags.heading("Long runs");
  flags.number("--checkpoint-every", "S", run.checkpoint_every, 0, 1e9,
               "Seconds between checkpoints");
  flags
      .number("--time-limit", "S", run.time_limit, 1e-3, 1e9,
              "Stop with a checkpoint and status 75 after S seconds [default: none]")
      ->default_str("");
  flags.number("--link-timeout", "S", run.link_timeout, 3, 1e9,
               "Give up on ranks that are silent for S seconds");
  add_rank_flags(flags, invocation.rank);
}

void add_analysis_flags(CLI::App& command, Mode mode, Invocation& invocation, bool& check) {
  Options& options = invocation.options;
  RunOptions& run = invocation.run;
  add_input_flags(command, mode, invocation.input, options);
  Flags flags(command);
  flags.heading("Input");
  flags.toggle("--check", check,
               "Read and match everything, say what would be tested, and compute nothing");
  flags.toggle("--strict", options.strict, "Fail if any list or contrast has to be skipped");

  flags.heading("Statistic");
  flags.count("--permutations", options.permutations, 1, most_permutations,
              "Size of the null; 1e9 is accepted");
  flags.count("--seed", options.seed, 0, UINT64_MAX, "Seed of the random numbers");
  flags.count("--min-size", options.min_size, 1, UINT32_MAX,
              "Smallest set to test, after matching");
  flags.count("--max-size", options.max_size, 1, UINT32_MAX, "Largest set to test, after matching");
  flags.number("--weight", "P", options.weight, 0, analysis::most_weight,
               "Exponent on the scores; 0 is the unweighted statistic");
  flags.choice<Alternative>("--alternative", options.alternative, alternative_names,
                            "two-sided, greater or less");
  flags.choice<Adjust>(
      "--adjust", options.adjust, adjust_names,
      "pooled adjusts p-values over all the sets; collection, within each file of sets");
  if (mode == Mode::phenotype) {
    flags.choice<Metric>("--metric", options.metric, metric_names,
                         "signal2noise, ttest, diff, ratio, log2ratio, pearson or spearman; a "
                         "numeric phenotype takes pearson");
    std::vector<std::string> names;
    for (const nulls::Null* null : nulls::nulls_for(mode)) names.emplace_back(null->name());
    flags
        .text("--null", "NAME", options.null,
              "labels shuffles the samples; genes ranks once and draws random gene sets")
        ->default_str(names.front())
        ->check(CLI::IsMember(names).description(""));
  }
  flags.toggle("--no-refine", options.refine,
               "Count exactly --permutations, even where that is too few for a small p-value");
  if (mode != Mode::model) {
    const std::string scope = mode == Mode::phenotype ? " (with --null genes)" : "";
    flags.choice<Scale>("--scale", options.scale, scale_names,
                        "t if the scores are t or z statistics, else unknown; by default their "
                        "heading tells" +
                            scope);
    flags.number("--precision", "E", options.precision, analysis::least_precision,
                 analysis::most_precision, "Standard error of log2 p at p = 1e-6" + scope);
  }

  flags.heading("Output");
  flags.text("--out", "DIR", run.out,
             "Folder for the results; the same command resumes or extends what is there");
  flags.toggle("--overwrite", run.overwrite,
               "Replace another analysis, or a finished one, in that folder");
  flags.count("--keep-null", options.keep_null, 0, most_permutations,
              "Also store the scores of the first N permutations");
  if (mode == Mode::preranked) {
    flags.toggle("--compact", run.compact,
                 "For many lists: store matrices of ES, NES, p and padj, and full rows only for "
                 "sets with padj at most 0.05");
  }
  flags.toggle("--no-report", run.report, "Do not write report.html");
  flags.toggle("--quiet", run.quiet, "Print only warnings and errors");

  add_long_run_flags(flags, invocation);
}

void add_score_flags(CLI::App& command, ScoreOptions& score, Invocation& invocation, bool& check) {
  add_score_input_flags(command, invocation.input, invocation.options);
  Flags flags(command);
  flags.heading("Input");
  flags.toggle("--check", check,
               "Read and match everything, say what would be scored, and compute nothing");

  flags.heading("Statistic");
  flags.choice<ScoreMethod>("--method", score.method, nulls::score_method_names,
                            "ucell, aucell or ssgsea");
  flags.count("--permutations", score.permutations, 0, nulls::most_controls,
              "Control sets for each set; 0 gives scores alone");
  flags.count("--seed", score.seed, 0, UINT64_MAX, "Seed of the random numbers");
  flags.count("--min-size", score.min_size, 1, UINT32_MAX, "Smallest set to score, after matching");
  flags.count("--max-size", score.max_size, 1, UINT32_MAX, "Largest set to score, after matching");
  flags.count("--max-rank", score.max_rank, 2, UINT32_MAX,
              "Last rank that counts [default: 1500 for ucell, 5 % of the genes for aucell]");
  flags.number("--weight", "P", score.weight, 0, nulls::most_ssgsea_weight,
               "Exponent on the ranks, for ssgsea [default: 0.25]");
  flags.count("--bins", score.bins, 1, nulls::most_bins,
              "Bins of mean expression, within which controls are drawn");
  flags.choice<Alternative>("--alternative", score.alternative, alternative_names,
                            "greater, less or two-sided");

  flags.heading("Output");
  flags.text("--out", "DIR", invocation.run.out,
             "Folder for the scores; the same command resumes what is there");
  flags.text("--group", "COLUMN", invocation.group,
             "Also summarise the cells by this column, such as their type");
  flags.toggle("--overwrite", invocation.run.overwrite,
               "Replace another analysis, or a finished one, in that folder");
  flags.toggle("--no-report", invocation.run.report, "Do not write report.html");
  flags.toggle("--quiet", invocation.run.quiet, "Print only warnings and errors");
  add_long_run_flags(flags, invocation);
}

/// Rejects what no single flag shows to be wrong.
void validate(const Invocation& invocation) {
  if (invocation.score) nulls::require_valid(*invocation.score);
  analysis::require_valid(invocation.options);
  if (invocation.run.compact && invocation.options.keep_null > 0)
    throw InputError("--compact clashes with --keep-null", "Give only one of them.");
  if (invocation.command == Invocation::Command::analysis && invocation.run.out.empty()) {
    throw InputError("--out is required",
                     "Name a folder for the results, or pass --check to only read the inputs.");
  }
}

Settings settings_of(const CLI::App& command) {
  Settings settings = {{"mode", command.get_name()}};
  for (const CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    std::string value = option->count() > 0 ? CLI::detail::join(option->results(), ", ")
                                            : option->get_default_str();
    if (option->get_expected_max() == 0)
      value = option->count() > 0 && option->as<bool>() ? "true" : "false";
    settings.emplace_back(option->get_lnames().front(), value);
  }
  return settings;
}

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

void parse(int argc, char** argv, Invocation& invocation) {
  auto app = std::make_shared<CLI::App>(
      "Gene set enrichment analysis by permutation, on CPUs, GPUs and clusters.", "permsea");
  app->set_version_flag("--version", "permsea " PERMSEA_VERSION);
  app->set_config("--config", "", "Read flags from a file of `name = value` lines")->type_name("F");
  app->config_formatter(std::make_shared<SubcommandConfig>(*app));
  app->allow_config_extras(CLI::config_extras_mode::error);
  app->fallthrough();
  app->require_subcommand(0, 1);
  app->footer(
      "Run `permsea SUBCOMMAND --help` for its flags. The same commands run under mpirun and "
      "srun.");

  bool check = false;
  const char* const footer =
      "--config F reads any of these from a file of `name = value` lines.\n"
      "Exit status: 0 done, 1 failed, 2 bad usage or input, 75 stopped early with a checkpoint.";
  const std::pair<Mode, const char*> analyses[] = {
      {Mode::model, "Test gene sets in counts or log values with a design, against rotations"},
      {Mode::preranked, "Test gene sets in ranked lists, against random gene sets"},
      {Mode::phenotype, "Test gene sets in an expression matrix, against shuffled labels"}};
  for (const auto& [mode, purpose] : analyses) {
    CLI::App* command = app->add_subcommand(std::string(mode_names[std::size_t(mode)]), purpose);
    command->callback([&invocation, chosen = mode] { invocation.mode = chosen; });
    add_analysis_flags(*command, mode, invocation, check);
    command->footer(footer);
  }
  ScoreOptions score;
  CLI::App* scoring =
      app->add_subcommand("score", "Score gene sets in each cell or sample, against control sets");
  add_score_flags(*scoring, score, invocation, check);
  scoring->footer(footer);
  const SerialCommand report = add_report(*app);
  CLI::App* devices = app->add_subcommand("devices", "Show what each rank sees and would use");
  devices->footer("");
  Flags device_flags(*devices);
  add_rank_flags(device_flags, invocation.rank);
  const SerialCommand generate = add_generate(*app);

  try {
    app->parse(argc, argv);
  } catch (const CLI::Success& asked) {
    invocation.serial = [app, asked] { app->exit(asked); };
    return;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app->get_subcommands();
    throw InputError(error.what(),
                     fmt::format("See `permsea {}--help`.",
                                 chosen.empty() ? "" : chosen.front()->get_name() + " "));
  }
  if (app->get_subcommands().empty()) {
    throw InputError("a subcommand is required",
                     "Use model, preranked, phenotype, score, report, devices or generate. See "
                     "`permsea --help`.");
  }
  for (const SerialCommand& command : {report, generate}) {
    if (command.command->parsed()) invocation.serial = [app, run = command.run] { run(); };
  }
  if (invocation.serial) return;

  using Command = Invocation::Command;
  invocation.command = devices->parsed() ? Command::devices
                       : check           ? Command::check
                                         : Command::analysis;

  if (scoring->parsed()) {
    score.collapse = invocation.options.collapse;
    score.duplicates = invocation.options.duplicates;
    score.values = invocation.options.values;
    score.match = invocation.options.match;
    invocation.score = score;
  }
  invocation.settings = settings_of(*app->get_subcommands().front());
  validate(invocation);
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
  Invocation invocation;
  parse(argc, argv, invocation);
  invocation.command_line = as_typed(argc, argv);
  const auto inherit = [&](const char* flag, auto member) {
    if (!is_on_command_line(flag, argc, argv))
      invocation.inherited.*member = invocation.rank.*member;
  };
  inherit("--device", &analysis::RankOptions::device);
  inherit("--threads", &analysis::RankOptions::threads);
  inherit("--simd", &analysis::RankOptions::simd);
  inherit("--kernel-shape", &analysis::RankOptions::kernel_shape);
  inherit("--device-timeout", &analysis::RankOptions::device_timeout);
  return invocation;
}

void take_own_flags(int argc, char** argv, analysis::RankOptions& rank) {
  CLI::App app;
  app.allow_extras()->set_help_flag();
  Flags flags(app);
  add_rank_flags(flags, rank);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what(), "See `permsea devices --help`.");
  }
}

}  // namespace permsea::cli
