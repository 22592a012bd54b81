// Shares a group's local memory among the arrays of kernels/ranking.cl.
#pragma once

#include "engine/opencl/shape.hpp"

namespace permsea::engine {

struct RankingLayout {
  static constexpr u32 spans = 256;
  u32 group = 0;
  u32 buckets = 0;
  bool split = false;  ///< The list is ranked in pieces.
  u32 capacity = 0;    ///< The most genes in a piece, or in the whole list.
  u32 scratch_bytes = 0;
};

/// Sizes are rounded up, so that similar lists share one build.
[[nodiscard]] RankingLayout lay_out_ranking(const Shape& shape, u32 genes, bool fixed_weights);

}  // namespace permsea::engine
