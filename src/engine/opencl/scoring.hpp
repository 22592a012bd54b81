// The kernels that turn a range of permutations into scores[row][permutation] on a device.
#pragma once

#include <memory>

#include "engine/opencl/session.hpp"
#include "engine/opencl/shape.hpp"

namespace permsea::engine {

class Scoring {
 public:
  virtual ~Scoring() = default;

  /// Device memory that each permutation of a batch takes, besides its scores.
  [[nodiscard]] virtual u64 bytes_per_permutation() const = 0;

  /// Queues the kernels. `problem` must have the id of the one that this was made for.
  virtual void launch(const Problem& problem, Range range, const Buffer& scores) = 0;
};

/// These upload the problem and build its kernels. `session` must outlive what they return.
[[nodiscard]] std::unique_ptr<Scoring> make_gene_set_scoring(Session& session, const Shape& shape,
                                                             const Problem& problem);
[[nodiscard]] std::unique_ptr<Scoring> make_label_scoring(Session& session, const Shape& shape,
                                                          const Problem& problem);

}  // namespace permsea::engine
