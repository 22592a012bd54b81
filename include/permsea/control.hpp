// How a caller follows an analysis, and ends it early. Nothing here changes a result.
#pragma once

#include <atomic>
#include <functional>

#include "permsea/options.hpp"

namespace permsea {

struct Progress {
  enum class Stage { pilot, permutations, refinement, further };
  Stage stage = Stage::permutations;
  double done = 0;   ///< Permutations or, when refining, p-values.
  double total = 0;  ///< Of further permutations, it grows for as long as a set is in doubt.
};

struct Control {
  Hardware hardware = {};
  /// Called on the caller's own thread, about once a second. What it throws ends the analysis, and
  /// reaches the caller.
  std::function<void(const Progress&)> on_progress = {};
  /// Any thread may set this, and the analysis then throws Cancelled.
  const std::atomic<bool>* cancel = nullptr;
};

}  // namespace permsea
