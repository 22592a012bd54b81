#include "engine/opencl/ranking_layout.hpp"

#include <algorithm>

namespace permsea::engine {
namespace {

constexpr u32 spans = RankingLayout::spans;
constexpr u32 fewest_buckets = 2048;
constexpr u32 buckets_of_a_piece = 4096;

/// What the bounds, the bucket counts and the starts of any pieces leave for the scratch.
u32 free_bytes(const Shape& shape, u32 buckets, bool split) {
  const i32 taken = (spans + 1) * (sizeof(u64) + (split ? sizeof(u32) : 0)) +
                    buckets * sizeof(u16) + spare_local_bytes;
  return std::clamp(i32(shape.local_memory) - taken, 64, 65536) / 8 * 8;
}

}  // namespace

RankingLayout lay_out_ranking(const Shape& shape, u32 genes, bool fixed_weights) {
  genes = round_up(genes, 64);
  RankingLayout layout;
  // Larger groups mean fewer lists at once, so that long ones stay in the cache. On an H100 that
  // saves a sixth of the ranking at 14,500 genes.
  layout.group = std::min(shape.rank_group, genes > 11'000 ? 1024U : 512U);

  // Small buckets are quick to rank, but not worth splitting a list for.
  const auto fits = [&] { return genes * sizeof(u16) <= free_bytes(shape, layout.buckets, false); };
  layout.buckets = shape.buckets;
  while (layout.buckets > fewest_buckets && (layout.buckets > genes / 4 * 3 || !fits()))
    layout.buckets /= 2;
  layout.split = !fits();
  if (layout.split) layout.buckets = std::min(shape.buckets, buckets_of_a_piece);

  // The scratch holds each gene's mark and, for the weights, as many keys as fit. Before those it
  // holds the sample, and a partial sum for each item.
  const u32 available = free_bytes(shape, layout.buckets, layout.split);
  const u32 gene_bytes = fixed_weights ? sizeof(u16) : sizeof(u32);
  layout.capacity = layout.split ? available / gene_bytes : genes;
  layout.scratch_bytes = std::max<u32>(std::min(layout.capacity * gene_bytes, available),
                                       sizeof(u64) * std::max(spans, layout.group));
  return layout;
}

}  // namespace permsea::engine
