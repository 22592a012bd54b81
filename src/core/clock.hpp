// Wall time, and the request to stop.
#pragma once

#include <atomic>
#include <chrono>

namespace permsea {

/// Seconds on a clock that never goes back.
[[nodiscard]] inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// When to hand work back: at `time`, or as soon as `stop` is set.
struct Deadline {
  double time = 1e300;
  const std::atomic<bool>* stop = nullptr;

  [[nodiscard]] bool passed() const { return (stop != nullptr && *stop) || now() >= time; }
};

/// Adds the time that it lives to a total.
class Timed {
 public:
  explicit Timed(double& total) : total_(total) {}
  ~Timed() { total_ += now() - start_; }
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;

 private:
  double& total_;
  double start_ = now();
};

}  // namespace permsea
