// `score`: a matrix of cells in, the library's procedure, a folder out.
#include <fmt/format.h>

#include "cli/console.hpp"
#include "cli/rank_commands.hpp"
#include "cli/score_folder.hpp"
#include "cli/signals.hpp"
#include "core/text.hpp"
#include "io/run/folder.hpp"

namespace permsea::cli {
namespace {

struct Inputs {
  Inputs(const Invocation& invocation, const std::filesystem::path& scratch, Notices& notices)
      : threads(analysis::host_threads(invocation.rank)),
        files(io::load_cells(invocation.input, invocation.score.value().match, invocation.group,
                             scratch, threads, notices)),
        study(study::assemble_cells(std::move(files.loaded.tables), files.passed_over,
                                    invocation.score.value(), notices)),
        plan(nulls::plan_cells(study, invocation.score.value(), notices)),
        job{study,        *files.cells,
            threads,      invocation.score.value().values.has_value(),
            files.advice, analysis::cell_worker<io::open_cells_at>,
            files.address} {}

  unsigned threads;
  io::CellInput files;
  study::CellStudy study;
  nulls::CellPlan plan;
  analysis::CellJob job;
};

[[noreturn]] void stop_scoring(const char* when, const std::filesystem::path& folder) {
  if (!std::filesystem::exists(folder / io::score_checkpoint_name)) {
    throw Error(ExitStatus::stopped, fmt::format("{}, while the inputs were being read", when),
                "No work was lost.");
  }
  throw Error(ExitStatus::stopped,
              fmt::format("{}, with a checkpoint in {}", when, folder.string()),
              "Run the same command again to resume.");
}

}  // namespace

void run_score(const Invocation& invocation, analysis::Executor& executor,
               const std::atomic<bool>& stop) {
  const RunOptions& run = invocation.run;
  Console console(run.quiet, "cells");
  Notices notices([&](const Notice& notice) { console.say(notice); });
  executor.clock().enter(Stage::read);
  const io::FolderLock lock(run.out);
  warn_of_idle_flags(invocation, notices);
  const Inputs inputs(invocation, run.out, notices);
  inputs_are_read();
  ScoreFolder folder(invocation, inputs.files, inputs.study, inputs.plan, notices);

  const analysis::Supervision supervision = {
      stop, run.time_limit > 0 ? run.time_limit : analysis::never, run.checkpoint_every,
      [&](const Progress& progress) { console.progress(progress); },
      [&](const std::string& line) { console.say(line); }};
  u64 checksum = 0;
  try {
    checksum =
        analysis::score_cells(inputs.job, inputs.plan, executor, folder, supervision, notices);
  } catch (const Cancelled&) {
    stop_scoring("on a signal", run.out);
  } catch (const analysis::OutOfTime&) {
    stop_scoring("at the time limit", run.out);
  } catch (const analysis::NoDeviceLeft& failure) {
    throw RunError(failure.what(),
                   "No device is left. The work so far is saved: run the same command again "
                   "to resume, on other devices if need be.");
  }
  const std::size_t cells = inputs.files.cells->extent().rows;
  folder.finish(checksum, folder.done() < cells ? executor.records() : std::vector<RankRecord>());
  console.say(fmt::format("wrote the scores of {} in {} to {} in {:.2f} s",
                          counted(inputs.study.sets.size(), "set"), counted(cells, "cell"), run.out,
                          now() - executor.clock().started()));
}

void run_score_check(const Invocation& invocation) {
  Console console(invocation.run.quiet);
  Notices notices([&](const Notice& notice) { console.say(notice); });
  warn_of_idle_flags(invocation, notices);
  const Inputs inputs(invocation, std::filesystem::temp_directory_path(), notices);
  analysis::check_cells(inputs.job, notices);
  std::string text = "Inputs\n";
  for (const InputFile& file : inputs.files.loaded.files)
    text += fmt::format("  --{} {} ({})\n", file.role, file.name, file.checksum);
  text += fmt::format(
      "{} by {}\n{} to score with {}, against {} each; {} left out\n",
      counted(inputs.files.cells->extent().rows, "cell"),
      counted(inputs.study.features.size(), "gene"), counted(inputs.study.sets.size(), "set"),
      nulls::score_method_names[std::size_t(inputs.plan.method)],
      counted(inputs.plan.controls, "control"), with_commas(inputs.study.left_out.size()));
  const io::CellGroups& groups = inputs.files.groups;
  if (!groups.column.empty()) {
    text += fmt::format("{} by {}: {}\n", counted(groups.names.size(), "group"),
                        printable(groups.column), examples(groups.names));
  }
  print(text);
}

}  // namespace permsea::cli
