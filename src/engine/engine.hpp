// What scores permutations. Every engine gives the same bits.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "core/problem.hpp"
#include "core/tally.hpp"

namespace permsea::engine {

/// Rare events to sample, with the tables that they index (see kernels/shared/tilted.h).
struct SamplingBatch {
  std::vector<double> weights;
  std::vector<WeightBand> bands;
  std::vector<Tilt> tilts;
  std::vector<RareEvent> events;
  Range samples;  ///< Of each event.

  [[nodiscard]] u32 largest_size() const {
    u32 largest = 0;
    for (const RareEvent& event : events) largest = std::max(largest, event.size);
    return largest;
  }
};

/// Seconds spent by a device, apart from the host's own computing.
struct DeviceTimes {
  double building = 0;
  std::map<std::string, double> kernels;  ///< By name, on the clock of the device.
  double transfers = 0;

  void add(const DeviceTimes& more) {
    building += more.building;
    transfers += more.transfers;
    for (const auto& [name, seconds] : more.kernels) kernels[name] += seconds;
  }
};

class Engine {
 public:
  virtual ~Engine() = default;

  /// Adds permutations from the start of `range` to `tally` until it ends or `deadline` passes,
  /// and returns how many: at least one. If it throws, `tally` is unchanged.
  virtual u64 run(const Problem& problem, Range range, Deadline deadline, Tally& tally) = 0;

  /// Returns sample_rare_event() as [event][sample].
  [[nodiscard]] virtual std::vector<double> sample(const SamplingBatch& batch) = 0;

  /// Names the kernels that run() would use for `problem`, and starts to build them. Problems get
  /// the same name only if they run the same code.
  [[nodiscard]] virtual std::string kernel_variant(const Problem& /*problem*/) { return {}; }

  [[nodiscard]] virtual DeviceTimes times() const { return {}; }
};

}  // namespace permsea::engine
