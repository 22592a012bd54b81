#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "analyses/analysis.hpp"
#include "analysis/schedule/local_executor.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "cluster/ranks.hpp"
#include "core/failure.hpp"
#include "engine/opencl/driver_watch.hpp"

namespace permsea::cli {
namespace {

/// What rank 0 does. `ranks` is null if it is alone.
void lead(int argc, char** argv, cluster::Ranks* ranks, analysis::StageClock& clock,
          const std::atomic<bool>& stop) {
  const Invocation invocation = parse_command_line(argc, argv);
  if (!invocation.writes_results()) end_on_signals();
  if (invocation.serial) return invocation.serial();
  const Request& request = invocation.request;
  const auto carry_out = [&](analysis::Executor& executor) {
    invocation.lists_devices() ? run_devices(request.rank, executor)
                               : run_analysis(invocation, executor, ranks == nullptr, stop);
  };
  if (ranks != nullptr) {
    ranks->open(request.rank, invocation.inherited, request.run.link_timeout);
    return carry_out(*ranks);
  }
  analysis::LocalExecutor alone(request.rank, clock, stop);
  carry_out(alone);
}

/// Every kind that rank 0 may ask the other ranks to start.
std::vector<analysis::WorkerKind> worker_kinds() {
  std::vector<analysis::WorkerKind> kinds;
  for (const analyses::Analysis* analysis : analyses::all_analyses())
    std::ranges::copy(analysis->workers(), std::back_inserter(kinds));
  return kinds;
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
    return ranks->serve([&](RankOptions& rank) { take_own_flags(argc, argv, rank); },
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
