// Every analysis, as the terminal sees it.
#include <fmt/format.h>

#include "analyses/analysis.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/signals.hpp"

namespace permsea::cli {
namespace {

/// For a lone process only, since other ranks may have hardware flags of their own.
void warn_of_idle_flags(const Request& request, Notices& notices) {
  const auto idle = [&](const char* option, const char* reason) {
    notices.warn("no-effect", {}, fmt::format("`{}` has no effect, as {}", option, reason));
  };
  if (!request.rank.kernel_shape.empty() && request.rank.device == "cpu")
    idle("kernel_shape", "`device=cpu` runs no kernels");
  if (request.run.link_timeout != default_link_timeout)
    idle("link_timeout", "there is only one rank");
}

}  // namespace

void run_analysis(const Invocation& invocation, analysis::Executor& executor, bool is_alone,
                  const std::atomic<bool>& stop) {
  const Request& request = invocation.request;
  const RunOptions& run = request.run;
  const analyses::Analysis& chosen = analyses::analysis_named(request.analysis);
  Console console(run.quiet, run.verbose || run.check, chosen.unit_of_work());
  Notices notices([&](const Notice& notice) { console.say(notice); });
  notices.allow(request.allowed());
  if (is_alone) warn_of_idle_flags(request, notices);
  analyses::Task task = {request, {}, invocation.command_line, executor, {stop}, notices, is_alone};
  if (run.check) return print(chosen.check(task));

  task.supervision.on_progress = [&](const Progress& progress) { console.progress(progress); };
  if (run.verbose || !is_alone)
    task.supervision.on_placement = [&](const std::string& line) { console.say(line); };
  task.on_inputs_read = inputs_are_read;
  const analyses::Summary summary = analyses::write_folder(task);
  console.say(fmt::format("wrote {} to {} in {:.2f} s{}", summary.written, run.out,
                          now() - executor.clock().started(), summary.findings));
  if (run.quiet) return;
  // The results are in the folder, so a reader that has gone away is no failure.
  if (!try_to_print(summary.table)) {
    console.say("the best sets are not shown, as standard output cannot be written");
  } else if (!summary.advice.empty()) {
    console.say(summary.advice);
  }
}

}  // namespace permsea::cli
