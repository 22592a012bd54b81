// `preranked`, `phenotype` and `model`: files in, the library's procedure, a folder out.
#include <fmt/format.h>

#include "analysis/run.hpp"
#include "cli/rank_commands.hpp"
#include "cli/run_folder.hpp"
#include "cli/screen.hpp"
#include "cli/signals.hpp"
#include "io/load.hpp"
#include "io/run/folder.hpp"
#include "study/describe.hpp"

namespace permsea::cli {
namespace {

analysis::Source read_inputs(const Invocation& invocation, Notices& notices) {
  const std::string scratch =
      invocation.command == Invocation::Command::analysis ? invocation.run.out : "";
  const unsigned threads = analysis::host_threads(invocation.rank);
  auto [tables, files] = io::load(invocation.input, invocation.mode, invocation.options, threads,
                                  notices, {}, scratch);
  analysis::Source source(std::move(tables), invocation.mode, invocation.options, threads, notices);
  source.set_inputs(std::move(files));
  return source;
}

Notices notices_for(Console& console) {
  return Notices([&console](const Notice& notice) { console.say(notice); });
}

[[noreturn]] void stopped(const char* when, const RunOptions& run) {
  throw Error(ExitStatus::stopped, fmt::format("{}, with a checkpoint in {}", when, run.out),
              "Run the same command again to resume.");
}

}  // namespace

/// Other ranks may have hardware flags of their own, so those are judged for a lone process only.
void warn_of_idle_flags(const Invocation& invocation, Notices& notices) {
  const auto idle = [&](const char* option, const char* reason) {
    notices.warn("no-effect", {}, fmt::format("`{}` has no effect, as {}", option, reason));
  };
  const RunOptions& run = invocation.run;
  if (!invocation.alone) return;
  if (!invocation.rank.kernel_shape.empty() && invocation.rank.device == "cpu")
    idle("kernel_shape", "`device=cpu` runs no kernels");
  if (run.link_timeout != RunOptions().link_timeout) idle("link_timeout", "there is only one rank");
}

void run_analysis(const Invocation& invocation, analysis::Executor& executor,
                  const std::atomic<bool>& stop) {
  const RunOptions& run = invocation.run;
  Console console(run.quiet);
  Notices notices = notices_for(console);
  executor.clock().enter(Stage::read);
  const io::FolderLock lock(run.out);
  warn_of_idle_flags(invocation, notices);
  const analysis::Source source = read_inputs(invocation, notices);
  inputs_are_read();
  RunFolder folder(invocation, source, notices);

  const analysis::Supervision supervision = {
      stop, run.time_limit > 0 ? run.time_limit : analysis::never, run.checkpoint_every,
      [&](const Progress& progress) { console.progress(progress); },
      [&](const std::string& line) { console.say(line); }};
  try {
    folder.is_screen() ? run_screen(source, executor, folder, supervision, notices)
                       : analysis::run(source, executor, folder, supervision, notices);
  } catch (const Cancelled&) {
    stopped("on a signal", run);
  } catch (const analysis::OutOfTime&) {
    stopped("at the time limit", run);
  } catch (const analysis::NoDeviceLeft& failure) {
    throw RunError(failure.what(),
                   "No device is left. The work so far is saved: run the same command again "
                   "to resume, on other devices if need be.");
  }
  folder.finish(executor.records());
  console.say(fmt::format("wrote {} to {} in {:.2f} s{}", counted(folder.rows(), "result"), run.out,
                          now() - executor.clock().started(), folder.findings()));
  // The results are in the folder, so a reader that has gone away is no failure.
  if (run.quiet) return;
  console.say(try_to_print(folder.top_sets().table())
                  ? folder.top_sets().advice()
                  : "the best sets are not shown, as standard output cannot be written");
}

void run_check(const Invocation& invocation) {
  Console console(invocation.run.quiet);
  Notices notices = notices_for(console);
  warn_of_idle_flags(invocation, notices);
  const analysis::Source source = read_inputs(invocation, notices);
  std::string text = "Inputs\n";
  for (const InputFile& file : source.study().inputs)
    text += fmt::format("  --{} {} ({})\n", file.role, file.name, file.checksum);
  Options in_force = invocation.options;
  if (!source.null().shuffles_labels()) in_force.blocks.clear();
  print(text + with_flags(study::describe(source.study(), in_force)));
}

}  // namespace permsea::cli
