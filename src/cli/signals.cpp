// Handlers would not do: an OpenCL driver may replace them with its own, as PoCL's compiler does.
// So every thread blocks the signals, and one waits for them.

#include "cli/signals.hpp"

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <thread>
#include <utility>

#include "permsea/error.hpp"

namespace permsea::cli {
namespace {

std::atomic<bool> stop_requested = false;
std::atomic<bool> ends_at_once = false;
std::atomic<bool> reading = true;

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

void end_if_still_reading() {
  std::this_thread::sleep_for(std::chrono::seconds(2));
  if (!reading) return;
  std::fputs("stopped on a signal, while the inputs were being read\n  No work was lost.\n",
             stderr);
  std::_Exit(int(ExitStatus::stopped));
}

void wait_for(sigset_t signals) {
  bool interrupted = false;
  for (int signal = 0; sigwait(&signals, &signal) == 0;) {
    if (ends_at_once || (signal == SIGINT && std::exchange(interrupted, true))) die_of(signal);
    if (!stop_requested.exchange(true) && reading) std::thread(end_if_still_reading).detach();
  }
}

}  // namespace

const std::atomic<bool>& watch_signals() {
  const sigset_t stops = set_of({SIGINT, SIGTERM, SIGUSR1});
  // A file size limit or a closed pipe then shows as a failed write.
  const sigset_t failed_writes = set_of({SIGXFSZ, SIGPIPE});
  pthread_sigmask(SIG_BLOCK, &stops, nullptr);
  pthread_sigmask(SIG_BLOCK, &failed_writes, nullptr);
  std::thread(wait_for, stops).detach();
  return stop_requested;
}

void inputs_are_read() { reading = false; }

void end_on_signals() {
  ends_at_once = true;
  const sigset_t closed_pipe = set_of({SIGPIPE});
  pthread_sigmask(SIG_UNBLOCK, &closed_pipe, nullptr);
}

}  // namespace permsea::cli
