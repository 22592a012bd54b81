#include <fmt/format.h>

#include <atomic>

#include "cli/analysis.hpp"
#include "cli/signals.hpp"

namespace permsea::cli {
namespace {

void complain(ExitStatus status, const char* text) {
  std::fputs(
      fmt::format("{} {}\n", status == ExitStatus::stopped ? "stopped" : "error:", with_flags(text))
          .c_str(),
      stderr);
}

void dispatch(cluster::World& world, const Invocation& invocation, const std::atomic<bool>& stop) {
  if (invocation.command != Invocation::Command::analysis) end_on_signals();
  switch (invocation.command) {
    case Invocation::Command::analysis:
      return run_analysis(world, invocation, stop);
    case Invocation::Command::check:
      return run_check(world, invocation);
    case Invocation::Command::devices:
      return run_devices(world, invocation);
    case Invocation::Command::serial:
      return world.on_root(Stage::write, invocation.serial);
  }
}

ExitStatus run(int argc, char** argv) {
  const std::atomic<bool>& stop = watch_signals();
  cluster::World world;
  try {
    dispatch(world, parse_command_line(world, argc, argv), stop);
    return ExitStatus::done;
  } catch (const cluster::AgreedError& error) {
    if (world.is_root()) complain(error.status(), error.what());
    return error.status();
  } catch (const std::exception& error) {
    complain(ExitStatus::failed, fmt::format("rank {}: {}", world.rank(), error.what()).c_str());
    world.abort(ExitStatus::failed);
  }
}

}  // namespace
}  // namespace permsea::cli

int main(int argc, char** argv) {
  try {
    return int(permsea::cli::run(argc, argv));
  } catch (const permsea::Error& error) {
    permsea::cli::complain(error.status(), error.what());
    return int(error.status());
  }
}
