#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "analysis/local_executor.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/rank_commands.hpp"
#include "cli/signals.hpp"
#include "cli/worker_kinds.hpp"
#include "cluster/ranks.hpp"
#include "core/failure.hpp"
#include "engine/opencl/driver_watch.hpp"

namespace permsea::cli {
namespace {

void dispatch(const Invocation& invocation, analysis::Executor& executor,
              const std::atomic<bool>& stop) {
  using Command = Invocation::Command;
  if (invocation.score && invocation.command == Command::check) return run_score_check(invocation);
  if (invocation.score) return run_score(invocation, executor, stop);
  if (invocation.command == Command::analysis) return run_analysis(invocation, executor, stop);
  invocation.command == Command::check ? run_check(invocation) : run_devices(invocation, executor);
}

/// What rank 0 does. `ranks` is null if it is alone.
void lead(int argc, char** argv, cluster::Ranks* ranks, analysis::StageClock& clock,
          const std::atomic<bool>& stop) {
  Invocation invocation = argc > 1 && argv[1] == std::string_view("overlap")
                              ? parse_overlap(argc, argv)
                              : parse_command_line(argc, argv);
  invocation.alone = ranks == nullptr;
  if (invocation.command != Invocation::Command::analysis) end_on_signals();
  if (invocation.command == Invocation::Command::serial) return invocation.serial();
  if (invocation.overlap) return run_overlap(invocation, stop);
  if (ranks != nullptr) {
    ranks->open(invocation.rank, invocation.inherited, invocation.run.link_timeout);
    return dispatch(invocation, *ranks, stop);
  }
  analysis::LocalExecutor alone(invocation.rank, clock, stop);
  dispatch(invocation, alone, stop);
}

bool asks_for_help(std::string_view word) {
  return word == "--help" || word == "-h" || word == "--version";
}

ExitStatus run(int argc, char** argv) {
  reserve_standard_streams();
  // A shell inside a job step looks like a rank, but has no others to wait for.
  const bool only_help = std::any_of(argv + 1, argv + argc, asks_for_help);
  if (only_help && !cluster::is_first_launched()) return ExitStatus::done;
  const std::atomic<bool>& stop = watch_signals();
  analysis::StageClock clock;
  std::unique_ptr<cluster::Ranks> ranks;
  Failure failure = attempt([&] {
    if (!only_help && cluster::has_company()) ranks = cluster::join_ranks(clock, stop);
  });
  if (ranks && !ranks->is_root()) {
    return ranks->serve([&](analysis::RankOptions& rank) { take_own_flags(argc, argv, rank); },
                        inputs_are_read, worker_kinds());
  }
  if (failure.status == ExitStatus::done)
    failure = attempt([&] { lead(argc, argv, ranks.get(), clock, stop); });
  if (failure.status != ExitStatus::done) {
    const char* const opening = failure.status == ExitStatus::stopped ? "stopped" : "error:";
    std::fputs(fmt::format("{} {}\n", opening, with_flags(failure.text)).c_str(), stderr);
  }
  if (ranks) ranks->dismiss(failure.status);
  return failure.status;
}

}  // namespace
}  // namespace permsea::cli

int main(int argc, char** argv) {
  const int status = int(permsea::cli::run(argc, argv));
  if (!permsea::engine::DriverWatch::any_has_hung()) return status;
  // The driver's own exit handler would wait for its device.
  std::fflush(nullptr);
  std::_Exit(status);
}
