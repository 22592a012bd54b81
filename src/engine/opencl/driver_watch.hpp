// Notices a driver that never answers. No OpenCL call can be interrupted, so the calls are made on
// other threads while one watches, and a thread that is stuck in a driver is left there for good.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "permsea/error.hpp"

namespace permsea::engine {

inline constexpr double default_device_timeout = 60;

class DriverHung : public RunError {
 public:
  using RunError::RunError;
};

/// One for each device in use. Requires to be held by a shared_ptr.
class DriverWatch : public std::enable_shared_from_this<DriverWatch> {
 public:
  explicit DriverWatch(double timeout) : timeout_(timeout) {}

  /// Runs `work` on a new thread, and throws what it throws. Sessions that it opens report to this
  /// watch for as long as they live.
  ///
  /// Throws DriverHung once calls have been under way for the timeout and none has returned. Time
  /// in which the process is suspended does not count. No thread then gets past the start or the
  /// end of a call again. The driver may yet wake, so memory that it was lent must never be freed.
  void run(std::function<void()> work);

  /// The watch whose run() started this thread; null if there is none.
  [[nodiscard]] static std::shared_ptr<DriverWatch> of_this_thread();

  /// Whether run() has given up on any driver in this process.
  [[nodiscard]] static bool any_has_hung();

  /// Loading a driver, opening a device and compiling are slow. They get ten times the timeout.
  enum class Pace { quick, slow };

  /// Lives while its thread is in the driver. A null watch ignores it.
  class Call {
   public:
    Call(DriverWatch* watch, Pace pace);
    ~Call();
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

   private:
    void count(int change) const;

    DriverWatch* watch_;
    Pace pace_;
  };

 private:
  void throw_if_hung(double seconds_more);

  double timeout_;
  std::mutex mutex_;  ///< Guards the rest.
  int calls_ = 0;
  int slow_calls_ = 0;
  double silence_ = 0;  ///< Seconds.
  bool given_up_ = false;
};

}  // namespace permsea::engine
