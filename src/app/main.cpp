#include <fmt/format.h>

#include <atomic>
#include <csignal>

#include "app/analysis.hpp"

namespace permsea::app {
namespace {

std::atomic<bool> stop_requested = false;

/// The first signal asks for a checkpoint. A second Ctrl-C ends the process at once.
void handle_stop_signals(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) {
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = signal == SIGINT ? int(SA_RESTART | SA_RESETHAND) : SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

void request_stop(int /*signal*/) { stop_requested = true; }

void report(ExitStatus status, const char* text) {
  std::fputs(
      fmt::format("{} {}\n", status == ExitStatus::stopped ? "stopped" : "error:", text).c_str(),
      stderr);
}

void dispatch(cluster::World& world, const Invocation& invocation) {
  if (invocation.command != Invocation::Command::analysis) handle_stop_signals(SIG_DFL);
  switch (invocation.command) {
    case Invocation::Command::analysis:
      return run_analysis(world, invocation, stop_requested);
    case Invocation::Command::check:
      return run_check(world, invocation);
    case Invocation::Command::devices:
      return run_devices(world, invocation);
    case Invocation::Command::serial:
      return world.on_root(Stage::write, invocation.serial);
  }
}

ExitStatus run(int argc, char** argv) {
  handle_stop_signals(request_stop);
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then shows as a failed write
  cluster::World world;
  try {
    dispatch(world, parse_command_line(world, argc, argv));
    return ExitStatus::done;
  } catch (const cluster::AgreedError& error) {
    if (world.is_root()) report(error.status(), error.what());
    return error.status();
  } catch (const std::exception& error) {
    report(ExitStatus::failed, fmt::format("rank {}: {}", world.rank(), error.what()).c_str());
    world.abort(ExitStatus::failed);
  }
}

}  // namespace
}  // namespace permsea::app

int main(int argc, char** argv) {
  try {
    return int(permsea::app::run(argc, argv));
  } catch (const permsea::Error& error) {
    permsea::app::report(error.status(), error.what());
    return int(error.status());
  }
}
