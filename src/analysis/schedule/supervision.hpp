// How a caller follows a run, and ends it early.
#pragma once

#include <atomic>
#include <functional>
#include <limits>
#include <string>

#include "permsea/control.hpp"
#include "permsea/error.hpp"

namespace permsea::analysis {

inline constexpr double never = std::numeric_limits<double>::infinity();

/// The functions may be empty. They are called on the thread that runs the analysis.
struct Supervision {
  const std::atomic<bool>& stop;
  double time_limit = never;  ///< Seconds since the executor's clock started.
  double checkpoint_every = never;
  std::function<void(const Progress&)> on_progress = {};
  std::function<void(const std::string&)> on_placement = {};  ///< Gets the map of ranks, by line.
};

/// Every rank has lost its device. The work so far is saved.
class NoDeviceLeft : public RunError {
 public:
  using RunError::RunError;
};

/// The time limit has passed. The work so far is saved.
class OutOfTime : public Error {
 public:
  OutOfTime() : Error(ExitStatus::stopped, "the time limit has passed") {}
};

}  // namespace permsea::analysis
