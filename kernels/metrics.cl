// draw_labels and compute_keys: a batch of labelings, and every gene's sort key under each.
//
// Work      draw_labels: an item per permutation. compute_keys: an item per (gene, 8 permutations),
//           so that each value read serves eight sums. Batches are padded to a multiple of 8.
// Reads     values and totals in tiles (shared/metric.h)
// Writes    labelings[permutation / 8][sample][permutation % 8], keys[permutation][gene]
// Method    A class label is 0 or 1, so its products are exact and may be fused; a profile's may
// not. Defines   METRIC, MISSING Matches   write_keys() on the host, bit for bit.

__kernel void draw_labels(u64 seed, u64 first, u32 count, u32 exhaustive,
                          __global const double* labels, __global const u32* first_arrangement,
                          __global const u32* block_offsets, __global const u64* block_counts,
                          u32 blocks, __global u32* arrangements, __global u32* holders,
                          __global double* labelings) {
  const u64 column = get_global_id(0);
  if (column >= count) return;
  const u32 samples = block_offsets[blocks];
  __global u32* arrangement = arrangements + column * samples;
  arrange_labels(seed, first + column, exhaustive, labels, first_arrangement, block_offsets,
                 block_counts, blocks, arrangement);
  for (u32 s = 0; s < samples; ++s) {
    labelings[(column / 8 * samples + s) * 8 + column % 8] = labels[arrangement[s]];
    if (METRIC == SPEARMAN && MISSING) holders[column * samples + arrangement[s]] = s;
  }
}

__kernel void compute_keys(u32 genes, u32 samples, __global const double* restrict values,
                           __global const double* restrict totals, double complete_second,
                           double complete_y, double key_scale, __global const double* labels,
                           __global const u32* holders, __global const double8* restrict labelings,
                           __global u32* restrict keys) {
  // Neighbouring groups take the same genes, whose values then stay in the cache.
  const u64 gene = get_global_id(1);
  const u64 eighth = get_global_id(0);
  if (gene >= genes) return;
  values += gene / TILE * TILE * samples + gene % TILE;
  labelings += eighth * samples;

  double8 xy = 0;
  double8 second = METRIC >= PEARSON && !MISSING ? complete_second : 0;
  double8 y = MISSING ? 0 : complete_y;
#pragma unroll 4
  for (u32 s = 0; s < samples; ++s) {
    const double x = values[s * TILE];
    const double8 label = labelings[s];
    if (MISSING && x != x) continue;
    if (MISSING) y += label;
    if (METRIC >= PEARSON) {
      xy += x * label;
      if (MISSING) second += label * label;
    } else {
      xy = fma((double8)x, label, xy);
      second = fma((double8)(x * x), label, second);
    }
  }

  GeneTotals own = totals_of_gene(totals + gene / TILE * TILE * 4, gene % TILE);
  if (!MISSING) own.count = samples;
  double xys[8], seconds[8], ys[8];
  vstore8(xy, 0, xys);
  vstore8(second, 0, seconds);
  vstore8(y, 0, ys);
#pragma unroll
  for (u32 i = 0; i < 8; ++i) {
    const u64 column = eighth * 8 + i;
    LabelSums sums = {xys[i], seconds[i], ys[i]};
    if (METRIC == SPEARMAN && MISSING && own.count < samples) {
      sums = reranked_sums(values, labels, holders + column * samples, samples);
    }
    keys[column * genes + gene] = key_of_metric(metric_of(METRIC, own, sums), key_scale);
  }
}
