// Handlers would not do: an OpenCL driver may replace them with its own, as PoCL's compiler does.
// So every thread blocks the signals, and one waits for them.

#include "cli/signals.hpp"

#include <csignal>
#include <cstdlib>
#include <initializer_list>
#include <thread>
#include <utility>

namespace permsea::cli {
namespace {

std::atomic<bool> stop_requested = false;
std::atomic<bool> ends_at_once = false;

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

/// Ends the process as the signal would have.
void die_of(int signal) {
  const sigset_t set = set_of({signal});
  std::signal(signal, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
  std::raise(signal);
  std::_Exit(128 + signal);  // the first process of a container survives that
}

void wait_for(sigset_t signals) {
  bool interrupted = false;
  for (int signal = 0; sigwait(&signals, &signal) == 0;) {
    if (ends_at_once || (signal == SIGINT && std::exchange(interrupted, true))) die_of(signal);
    stop_requested = true;
  }
}

}  // namespace

const std::atomic<bool>& watch_signals() {
  const sigset_t stops = set_of({SIGINT, SIGTERM, SIGUSR1});
  const sigset_t too_large = set_of({SIGXFSZ});  // a file size limit then shows as a failed write
  pthread_sigmask(SIG_BLOCK, &stops, nullptr);
  pthread_sigmask(SIG_BLOCK, &too_large, nullptr);
  std::thread(wait_for, stops).detach();
  return stop_requested;
}

void end_on_signals() { ends_at_once = true; }

}  // namespace permsea::cli
