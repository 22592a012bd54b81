// An analysis on one thread, which another follows and may stop.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "core/notices.hpp"
#include "permsea/control.hpp"

namespace permsea::python {

class Job {
 public:
  void report(const Progress& progress) {
    const std::lock_guard lock(mutex_);
    progress_ = progress;
  }

  /// Nothing while the inputs are read.
  [[nodiscard]] std::optional<Progress> progress() const {
    const std::lock_guard lock(mutex_);
    return progress_;
  }

  Hardware hardware;
  Notices notices;
  std::atomic<bool> cancelled = false;

 private:
  mutable std::mutex mutex_;
  std::optional<Progress> progress_;
};

}  // namespace permsea::python
