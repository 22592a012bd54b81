// draw_labels and compute_keys: a batch of labelings, and every gene's sort key under each.
//
// Work      draw_labels: an item per permutation. compute_keys: an item per 2 genes and 8
//           permutations, so that each value read serves eight sums. Batches are padded to 8.
// Reads     values and totals in tiles (shared/metric.h)
// Writes    labelings[permutation / 8][sample][permutation % 8], keys[permutation][gene]
// Method    A class label is 0 or 1, so its products are exact and may be fused. A profile's are
//           not.
// Matches   write_keys() on the host, bit for bit.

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

// LabelSums under eight labelings.
typedef struct {
  double8 xy, second, y;
} EightSums;

SHARED void add_sample(double x, double8 label, EightSums* sums) {
  if (MISSING && x != x) return;
  if (MISSING) sums->y += label;
  if (METRIC >= PEARSON) {
    sums->xy += x * label;
    if (MISSING) sums->second += label * label;
  } else {
    sums->xy = fma((double8)x, label, sums->xy);
    sums->second = fma((double8)(x * x), label, sums->second);
  }
}

__kernel void compute_keys(u32 genes, u32 samples, __global const double* restrict values,
                           __global const double* restrict totals, double complete_second,
                           double complete_y, double key_scale, __global const double* labels,
                           __global const u32* holders, __global const double8* restrict labelings,
                           __global u32* restrict keys) {
  // Neighbouring groups take the same genes, whose values then stay in the cache.
  const u64 first_gene = 2 * get_global_id(1);
  const u64 octet = get_global_id(0);  // which eight permutations
  if (first_gene >= genes) return;
  values += first_gene / TILE * TILE * samples + first_gene % TILE;
  labelings += octet * samples;

  // Sums that no labeling changes start at their final values.
  const EightSums start = {0, METRIC >= PEARSON && !MISSING ? complete_second : 0,
                           MISSING ? 0 : complete_y};
  EightSums sums[2] = {start, start};
#pragma unroll 2
  for (u32 s = 0; s < samples; ++s) {
    const double2 x = *(__global const double2*)(values + s * TILE);
    add_sample(x.x, labelings[s], &sums[0]);
    add_sample(x.y, labelings[s], &sums[1]);
  }

#pragma unroll
  for (u32 g = 0; g < 2; ++g) {
    const u64 gene = first_gene + g;
    GeneTotals own = totals_of_gene(totals + gene / TILE * TILE * 4, gene % TILE);
    if (!MISSING) own.count = samples;
    double xys[8], seconds[8], ys[8];
    vstore8(sums[g].xy, 0, xys);
    vstore8(sums[g].second, 0, seconds);
    vstore8(sums[g].y, 0, ys);
#pragma unroll
    for (u32 i = 0; i < 8; ++i) {
      const u64 column = octet * 8 + i;
      LabelSums one = {xys[i], seconds[i], MISSING ? ys[i] : complete_y};
      if (METRIC == SPEARMAN && MISSING && own.count < samples) {
        one = reranked_sums(values + g, labels, holders + column * samples, samples);
      }
      const u32 key = key_of_metric(metric_of(METRIC, own, one), key_scale);
      if (gene < genes) keys[column * genes + gene] = key;
    }
  }
}
