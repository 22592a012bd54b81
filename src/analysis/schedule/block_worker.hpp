// What a rank does with whole blocks of a job, such as lists of a screen or cells of an atlas.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/devices/placement.hpp"
#include "analysis/schedule/work.hpp"
#include "engine/engine.hpp"

namespace permsea::analysis {

/// What a rank works with.
struct WorkerContext {
  Placement placement;  ///< Its kind is cpu or opencl.
  std::string kernel_shape;
  bool small_job = false;
  /// Set once no result is wanted any more. A long block should then throw Cancelled.
  const std::atomic<bool>* abandon = nullptr;
};

/// On a device, a RunError from its making or from work() means that the device is lost: the worker
/// is destroyed, and its blocks are done again on the CPU or by other ranks. After SlowGpu the
/// CPU does them. Any other exception ends the job, with its own status and text.
class BlockWorker {
 public:
  virtual ~BlockWorker() = default;

  /// The result must depend on the block alone. Calls with different lanes may run at once.
  [[nodiscard]] virtual Bytes work(const Bytes& block, unsigned lane) = 0;

  /// For the run's record. It may be called at any time.
  [[nodiscard]] virtual std::uint64_t permutations() const { return 0; }
  /// For the run's record. It is called only while no block is worked on.
  [[nodiscard]] virtual engine::DeviceTimes times() const { return {}; }
};

struct WorkerKind {
  std::string_view name;  ///< By which the other ranks find it, among Analysis::workers().
  /// How many blocks a rank works on at once, each on a thread of its own. At least 1.
  unsigned (*lanes)(const Placement& placement) = nullptr;
  /// Called on a lane's thread, when the rank gets its first block.
  std::unique_ptr<BlockWorker> (*make)(const Bytes& setup, const WorkerContext& place) = nullptr;
};

}  // namespace permsea::analysis
