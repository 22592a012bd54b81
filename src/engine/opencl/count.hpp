// Counts batches of null scores on a device, by kernels/count.cl.
#pragma once

#include "engine/opencl/session.hpp"
#include "engine/opencl/shape.hpp"

namespace permsea::engine {

/// The device's side of a PartialTally. A session can hold one at a time.
class DeviceTally {
 public:
  /// Starts from zero. `session` and `problem` must outlive this.
  DeviceTally(Session& session, const Shape& shape, const Problem& problem);

  /// The program that a tally of `problem` launches.
  [[nodiscard]] static Program build(Session& session, const Shape& shape, const Problem& problem);

  /// Queues the counting of scores[row][i], for i below `count`.
  void count_scores(const Buffer<i32>& scores, u32 count);

  [[nodiscard]] u64 permutations() const { return permutations_; }
  [[nodiscard]] PartialTally download() const;

 private:
  Session& session_;
  const Problem& problem_;
  u32 group_;
  u64 permutations_ = 0;
  Program program_;
  Buffer<u32> cut_offsets_, guide_;
  Buffer<i32> cuts_, joint_cuts_;
  Buffer<double> scales_;
  Buffer<u32> histogram_, between_, highest_, lowest_;
  Buffer<u64> sums_, shares_;
};

}  // namespace permsea::engine
