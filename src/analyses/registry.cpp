#include <fmt/format.h>

#include <array>

#include "analyses/analysis.hpp"
#include "analyses/run_folder.hpp"

namespace permsea::analyses {

std::span<const Analysis* const> all_analyses() {
  static const std::array all = {&enrichment(), &overlapping(), &scoring()};
  return all;
}

const Analysis& analysis_named(const std::string& name) {
  for (const Analysis* analysis : all_analyses()) {
    for (const Analysis::Subcommand& subcommand : analysis->subcommands()) {
      if (name == subcommand.name) return *analysis;
    }
  }
  throw InputError(fmt::format("there is no analysis named \"{}\"", name), "See permsea --help.");
}

const Analysis& analysis_in(const Path& folder) {
  for (const Analysis* analysis : all_analyses()) {
    if (!analysis->contents_of(folder).results.empty()) return *analysis;
  }
  return enrichment();
}

Summary write_folder(Task& task) {
  const RunOptions& run = task.request.run;
  const Analysis& analysis = analysis_named(task.request.analysis);
  const auto stopped = [&](const char* when) {
    if (analysis.contents_of(run.out).checkpoints.empty()) {
      return Error(ExitStatus::stopped, fmt::format("{}, before there was work to save", when),
                   "Run the same command again.");
    }
    return Error(ExitStatus::stopped, fmt::format("{}, with a checkpoint in {}", when, run.out),
                 "Run the same command again to resume.");
  };
  if (run.time_limit > 0) task.supervision.time_limit = run.time_limit;
  task.supervision.checkpoint_every = run.checkpoint_every;
  task.executor.clock().enter(Stage::read);
  RunFolder folder(run.out, run.overwrite ? RunFolder::Use::overwrite : RunFolder::Use::resume);
  try {
    return analysis.write(task, folder);
  } catch (const Cancelled&) {
    throw stopped("on a signal");
  } catch (const analysis::OutOfTime&) {
    throw stopped("at the time limit");
  } catch (const analysis::NoDeviceLeft& failure) {
    throw RunError(failure.what(),
                   "No device is left. The work so far is saved: run the same command again "
                   "to resume, on other devices if need be.");
  }
}

std::string list_inputs(std::span<const InputFile> files) {
  std::string text = "Inputs\n";
  for (const InputFile& file : files)
    text += fmt::format("  --{} {} ({})\n", file.role, file.name, file.checksum);
  return text;
}

}  // namespace permsea::analyses
