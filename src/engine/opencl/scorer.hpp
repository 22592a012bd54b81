// The kernels that turn a range of permutations into scores[row][permutation] on a device.
//
// A stage asks for every program that it will launch when it is made. That is how the self-check
// knows a new variant of a kernel.
#pragma once

#include <memory>

#include "engine/inputs.hpp"
#include "engine/opencl/session.hpp"
#include "engine/opencl/shape.hpp"

namespace permsea::engine {

inline constexpr u32 warp = 32;  ///< Items that run in step on NVIDIA's devices.

class DeviceScorer {
 public:
  virtual ~DeviceScorer() = default;

  /// Device memory that each permutation of a batch takes, besides its scores.
  [[nodiscard]] virtual u64 bytes_per_permutation() const = 0;

  /// Queues the kernels. `problem` must share scorers with the one that this was made for.
  virtual void launch(const Problem& problem, Range range, const Buffer<i32>& scores) = 0;
};

/// The stage that gives every gene a sort key under each permutation.
class DeviceKeys {
 public:
  virtual ~DeviceKeys() = default;

  /// Device memory that each permutation of a batch takes, with its keys.
  [[nodiscard]] virtual u64 bytes_per_permutation() const = 0;

  /// Queues the kernels that write keys[permutation][gene].
  [[nodiscard]] virtual Buffer<u32> launch(const Problem& problem, Range range) = 0;
};

// These upload their inputs and build their kernels. What they return must outlive neither those
// nor `session`.

[[nodiscard]] std::unique_ptr<DeviceKeys> make_label_keys(Session& session, const Shape& shape,
                                                          const Experiment& experiment);
[[nodiscard]] std::unique_ptr<DeviceKeys> make_rotation_keys(Session& session, const Shape& shape,
                                                             const Rotations& rotations);
[[nodiscard]] std::unique_ptr<DeviceKeys> make_cell_keys(Session& session, const Shape& shape,
                                                         const CellDraws& draws);

/// Ranks the genes by `keys`, and scores `sets` on that ranking.
[[nodiscard]] std::unique_ptr<DeviceScorer> make_fixed_set_scorer(Session& session,
                                                                  const Shape& shape,
                                                                  const Problem& problem,
                                                                  const FixedSets& sets,
                                                                  std::unique_ptr<DeviceKeys> keys);

/// Draws a random set of each size, and scores it on `list`.
[[nodiscard]] std::unique_ptr<DeviceScorer> make_gene_set_scorer(Session& session,
                                                                 const Shape& shape,
                                                                 const Problem& problem,
                                                                 const RankedList& list);

}  // namespace permsea::engine
