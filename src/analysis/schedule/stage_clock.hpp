// Where a rank's wall time goes.
#pragma once

#include <array>
#include <utility>

#include "core/clock.hpp"
#include "core/results.hpp"

namespace permsea::analysis {

/// Every moment belongs to one stage. For one thread.
class StageClock {
 public:
  using Seconds = std::array<double, stage_names.size()>;

  /// Returns the stage that it leaves.
  Stage enter(Stage stage) {
    const double time = now();
    seconds_[std::size_t(stage_)] += time - std::exchange(since_, time);
    return std::exchange(stage_, stage);
  }

  [[nodiscard]] Seconds seconds() {
    enter(stage_);
    return seconds_;
  }

  [[nodiscard]] double started() const { return started_; }

 private:
  Stage stage_ = Stage::startup;
  double started_ = now();
  double since_ = started_;
  Seconds seconds_ = {};
};

/// Enters a stage for as long as it lives.
class During {
 public:
  During(StageClock& clock, Stage stage) : clock_(clock), before_(clock.enter(stage)) {}
  ~During() { clock_.enter(before_); }
  During(const During&) = delete;
  During& operator=(const During&) = delete;

 private:
  StageClock& clock_;
  Stage before_;
};

}  // namespace permsea::analysis
