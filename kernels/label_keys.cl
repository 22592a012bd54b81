// draw_labels and compute_keys: a batch of labelings, and every gene's sort key under each.
//
// Work      draw_labels: an item per permutation. compute_keys: an item per 2 genes and 8
//           permutations, so that each value read serves eight sums. Batches are padded to 8,
//           or with MATRIX_UNITS to 32.
// Reads     values and totals in tiles (shared/metric.h)
// Writes    labelings[permutation / 8][sample][permutation % 8], or with MATRIX_UNITS the labels
//           as bits, in classes[sample / 32][permutation]; keys[permutation][gene]
// Method    A class label is 0 or 1, so its products are exact and may be fused. A profile's are
//           not. With MATRIX_UNITS, a warp adds a tile of genes under 32 labelings as a product of
//           matrices. NVIDIA's compute capability 9 does that by fused multiply-adds, in order.
// Matches   write_keys() on the host, bit for bit.

__kernel void draw_labels(u64 seed, u64 first, u32 count, u32 exhaustive,
                          __global const double* labels, __global const u32* first_arrangement,
                          __global const u32* block_offsets, __global const u64* block_counts,
                          u32 blocks, __global u32* arrangements, __global u32* holders,
                          __global double* labelings, __global u32* classes) {
  const u64 column = get_global_id(0);
  if (column >= count) return;
  const u32 samples = block_offsets[blocks];
  __global u32* arrangement = arrangements + column * samples;
  arrange_labels(seed, first + column, exhaustive, labels, first_arrangement, block_offsets,
                 block_counts, blocks, arrangement);
#if MATRIX_UNITS
  for (u32 word = 0; 32 * word < samples; ++word) {
    u32 bits = 0;
    for (u32 s = 32 * word; s < min(32 * word + 32, samples); ++s)
      bits |= (u32)(labels[arrangement[s]] != 0) << s % 32;
    classes[(u64)word * count + column] = bits;
  }
#else
  for (u32 s = 0; s < samples; ++s) {
    labelings[(column / 8 * samples + s) * 8 + column % 8] = labels[arrangement[s]];
    if (METRIC == SPEARMAN && MISSING) holders[column * samples + arrangement[s]] = s;
  }
#endif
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

#if MATRIX_UNITS
// Adds four samples to one of the sums of 16 genes under 32 labelings, for the whole warp. Item
// 4 * pair + turn brings the sample of its turn: `x` of that pair of genes, and labels 4 * pair to
// 4 * pair + 3. It holds the sums of that pair under labelings 8 * turn to 8 * turn + 7.
#define ADD_PRODUCTS(sum, x, label)                                                         \
  ADD_PRODUCT(sums[0].sum.s0, sums[0].sum.s4, sums[1].sum.s0, sums[1].sum.s4, x, label.s0); \
  ADD_PRODUCT(sums[0].sum.s1, sums[0].sum.s5, sums[1].sum.s1, sums[1].sum.s5, x, label.s1); \
  ADD_PRODUCT(sums[0].sum.s2, sums[0].sum.s6, sums[1].sum.s2, sums[1].sum.s6, x, label.s2); \
  ADD_PRODUCT(sums[0].sum.s3, sums[0].sum.s7, sums[1].sum.s3, sums[1].sum.s7, x, label.s3)
#define ADD_PRODUCT(a, b, c, d, x, label)                               \
  {                                                                     \
    const double4 added = add_product((double4)(a, b, c, d), x, label); \
    a = added.s0, b = added.s1, c = added.s2, d = added.s3;             \
  }

SHARED double4 add_product(double4 sums, double2 x, double label) {
  double a = sums.s0, b = sums.s1, c = sums.s2, d = sums.s3;
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(a), "+d"(b), "+d"(c), "+d"(d)
      : "d"(x.s0), "d"(x.s1), "d"(label));
  return (double4)(a, b, c, d);
}

SHARED double label_of(u32 bits) { return as_double((uint2)(0, bits & 1 ? 0x3ff00000U : 0)); }

// `values` are this item's pair of genes, and `classes` its four labelings.
SHARED void add_by_matrices(__global const double* values, u32 samples,
                            __global const uint4* classes, u32 count, EightSums* sums) {
  const u32 turn = ITEM % 4;
#define LOAD_PAIR(s) (s < samples ? *(__global const double2*)(values + (s)*TILE) : 0)
  double2 next = LOAD_PAIR(turn);  // a step ahead, which saves a seventh of the time
  for (u32 first = 0; first < samples; first += 32, classes += count / 4) {
    uint4 bits = *classes >> turn;
#pragma unroll 8
    for (u32 s = first; s < min(first + 32, samples); s += 4, bits >>= 4) {
      double2 x = next;
      next = LOAD_PAIR(s + 4 + turn);
      const double4 label =
          (double4)(label_of(bits.s0), label_of(bits.s1), label_of(bits.s2), label_of(bits.s3));
      if (MISSING) {
        const double2 present = x == x ? (double2)1 : 0;
        x = x == x ? x : 0;
        ADD_PRODUCTS(y, present, label);
      }
      ADD_PRODUCTS(xy, x, label);
      if (METRIC == SIGNAL_TO_NOISE || METRIC == T_TEST) {
        ADD_PRODUCTS(second, x * x, label);
      }
    }
  }
}
#endif

__kernel void compute_keys(u32 count, u32 genes, u32 samples,
                           __global const double* restrict values,
                           __global const double* restrict totals, double complete_second,
                           double complete_y, double key_scale, __global const double* labels,
                           __global const u32* holders, __global const double8* restrict labelings,
                           __global const uint4* restrict classes, __global u32* restrict keys) {
  // Neighbouring groups take the same genes, whose values then stay in the cache.
#if MATRIX_UNITS
  const u32 first_column = get_global_id(0) / 32 * 32;
  if (first_column >= count) return;
  const u64 first_gene = get_global_id(1) * TILE + ITEM % 32 / 4 * 2;
  const u64 octet = first_column / 8 + ITEM % 4;
#else
  const u64 first_gene = 2 * get_global_id(1);
  const u64 octet = get_global_id(0);  // which eight permutations
  if (first_gene >= genes) return;
#endif
  values += first_gene / TILE * TILE * samples + first_gene % TILE;

  // Sums that no labeling changes start at their final values.
  const EightSums start = {0, METRIC >= PEARSON && !MISSING ? complete_second : 0,
                           MISSING ? 0 : complete_y};
  EightSums sums[2] = {start, start};
#if MATRIX_UNITS
  add_by_matrices(values, samples, classes + first_column / 4 + ITEM % 32 / 4, count, sums);
#else
  labelings += octet * samples;
#pragma unroll 2
  for (u32 s = 0; s < samples; ++s) {
    const double2 x = *(__global const double2*)(values + s * TILE);
    add_sample(x.x, labelings[s], &sums[0]);
    add_sample(x.y, labelings[s], &sums[1]);
  }
#endif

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
