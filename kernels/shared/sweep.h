// Ranks the genes and scores every set in one sweep down the list: the shape that suits a CPU core.

#define RADIX 2048U

// Sorts genes by (key, index) into ranked[position] = key << 32 | gene. `spare` is as long as
// `ranked`, and `counts` holds 3 * RADIX.
SHARED void rank_genes(GLOBAL const u32* keys, u32 genes, GLOBAL u64* ranked, GLOBAL u64* spare,
                       GLOBAL u32* counts) {
  GLOBAL u32* low = counts;
  GLOBAL u32* middle = counts + RADIX;
  GLOBAL u32* high = counts + 2 * RADIX;
  for (u32 i = 0; i < 3 * RADIX; ++i) counts[i] = 0;
  for (u32 g = 0; g < genes; ++g) {
    const u32 key = keys[g];
    ++low[key % RADIX];
    ++middle[key / RADIX % RADIX];
    ++high[key / RADIX / RADIX];
  }
  u32 before[3] = {0, 0, 0};
  for (u32 i = 0; i < RADIX; ++i) {
    for (u32 digit = 0; digit < 3; ++digit) {
      const u32 count = counts[digit * RADIX + i];
      counts[digit * RADIX + i] = before[digit];
      before[digit] += count;
    }
  }
  for (u32 g = 0; g < genes; ++g) ranked[low[keys[g] % RADIX]++] = (u64)keys[g] << 32 | g;
  for (u32 i = 0; i < genes; ++i) spare[middle[(ranked[i] >> 43) % RADIX]++] = ranked[i];
  for (u32 i = 0; i < genes; ++i) ranked[high[spare[i] >> 54]++] = spare[i];
}

// One set's running sum, as in score_of_hits.
typedef struct {
  double gained;
  double total;
  double highest;
  double lowest;
} SetWalk;

// Returns the set's factor: its number of misses, negated if its weights are all zero.
SHARED double start_walk(GLOBAL SetWalk* walk, double total, double size, double genes) {
  walk->gained = walk->lowest = 0;
  walk->total = walk->highest = total > 0 ? total : size;
  return total > 0 ? genes - size : size - genes;
}

SHARED void step_walk(GLOBAL SetWalk* walk, double position, double gain) {
  const double charged = position * walk->total;
  const double gained = walk->gained + (gain + walk->total);
  walk->lowest = smaller(walk->lowest, walk->gained - charged);
  walk->highest = larger(walk->highest, gained - charged);
  walk->gained = gained;
}

SHARED i32 finish_walk(SetWalk walk, double factor, u32 alternative) {
  return score_of_extremes(walk.highest - walk.total, walk.lowest, walk.total, fabs(factor),
                           alternative);
}

// A set of zero weights is walked with weights of one. This serves both kinds of set.
SHARED double gain_of(double weight, double factor) { return larger(weight * factor, -factor); }

// Gene g is in the sets gene_sets[gene_offsets[g]] up to gene_sets[gene_offsets[g + 1]].
// weights[position] are integers. `any_weightless` tells whether a factor is negative.
SHARED void sweep_sets(GLOBAL const u64* ranked, GLOBAL const u32* weights, u32 genes,
                       GLOBAL const u32* gene_offsets, GLOBAL const u32* gene_sets,
                       GLOBAL const double* factors, bool any_weightless, GLOBAL SetWalk* walks) {
  for (u32 position = 0; position < genes; ++position) {
    const u32 gene = (u32)ranked[position];
    const double weight = weights[position];
    const u32 end = gene_offsets[gene + 1];
    for (u32 i = gene_offsets[gene]; i < end; ++i) {
      const u32 set = gene_sets[i];
      step_walk(walks + set, position,
                any_weightless ? gain_of(weight, factors[set]) : weight * factors[set]);
    }
  }
}
