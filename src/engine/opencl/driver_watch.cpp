#include "engine/opencl/driver_watch.hpp"

#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <future>
#include <thread>
#include <utility>

namespace permsea::engine {
namespace {

/// Silence is counted in these, so that a suspension of any length counts as one.
constexpr std::chrono::duration<double> tick(0.05);
constexpr double slow_factor = 10;

thread_local DriverWatch* own_watch = nullptr;
std::atomic<bool> a_driver_has_hung = false;

[[noreturn]] void stay_for_good() {
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

}  // namespace

void DriverWatch::run(std::function<void()> work) {
  std::packaged_task<void()> task(std::move(work));
  std::future<void> outcome = task.get_future();
  std::thread thread([self = shared_from_this(), own_task = std::move(task)]() mutable {
    own_watch = self.get();
    own_task();
  });
  try {
    while (outcome.wait_for(tick) == std::future_status::timeout) throw_if_hung(tick.count());
  } catch (...) {
    thread.detach();
    a_driver_has_hung = true;
    throw;
  }
  thread.join();
  outcome.get();
}

std::shared_ptr<DriverWatch> DriverWatch::of_this_thread() {
  return own_watch != nullptr ? own_watch->shared_from_this() : nullptr;
}

bool DriverWatch::any_has_hung() { return a_driver_has_hung; }

void DriverWatch::throw_if_hung(double seconds_more) {
  const std::lock_guard lock(mutex_);
  if (calls_ == 0) return;
  silence_ += seconds_more;
  const double limit = slow_calls_ > 0 ? slow_factor * timeout_ : timeout_;
  if (silence_ <= limit) return;
  given_up_ = true;
  throw DriverHung(
      fmt::format("its driver gave no answer for {:g} s (`device_timeout={:g}`)", limit, timeout_));
}

DriverWatch::Call::Call(DriverWatch* watch, Pace pace) : watch_(watch), pace_(pace) { count(1); }

DriverWatch::Call::~Call() { count(-1); }

void DriverWatch::Call::count(int change) const {
  if (watch_ == nullptr) return;
  std::unique_lock lock(watch_->mutex_);
  if (watch_->given_up_) {
    lock.unlock();
    stay_for_good();
  }
  watch_->calls_ += change;
  if (pace_ == Pace::slow) watch_->slow_calls_ += change;
  if (change < 0) watch_->silence_ = 0;
}

}  // namespace permsea::engine
