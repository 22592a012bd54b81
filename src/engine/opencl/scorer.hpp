// The kernels that turn a range of permutations into scores[row][permutation] on a device.
#pragma once

#include <memory>

#include "engine/inputs.hpp"
#include "engine/opencl/session.hpp"
#include "engine/opencl/shape.hpp"

namespace permsea::engine {

class DeviceScorer {
 public:
  virtual ~DeviceScorer() = default;

  /// Device memory that each permutation of a batch takes, besides its scores.
  [[nodiscard]] virtual u64 bytes_per_permutation() const = 0;

  /// Queues the kernels. `problem` must share scorers with the one that this was made for.
  virtual void launch(const Problem& problem, Range range, const Buffer& scores) = 0;
};

/// These upload the problem and build its kernels. `session` must outlive what they return.
[[nodiscard]] std::unique_ptr<DeviceScorer> make_gene_set_scorer(Session& session,
                                                                 const Shape& shape,
                                                                 const Problem& problem,
                                                                 const RankedList& list);
[[nodiscard]] std::unique_ptr<DeviceScorer> make_label_scorer(Session& session, const Shape& shape,
                                                              const Problem& problem,
                                                              const Experiment& experiment);

}  // namespace permsea::engine
