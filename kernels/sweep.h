// Ranks the genes and scores every set in one sweep down the list, for sweep_permutations. Sets are
// swept SWEPT_TOGETHER at a time, so that their walks stay in the cache.

typedef double2 Pair;

// Sorts genes by (key, index) into ranked[position] = key << 32 | gene. A radix sort:
// `spare` is as long as `ranked`, and `counts` holds 3 * RADIX.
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

// One set's running sum, as in score_of_hits. Its extremes are kept as distances from what it has
// gained so far, which then need not be kept: (highest - gained, gained - lowest).
typedef struct {
  Pair extremes;
  double total;
  double misses;
} SetWalk;

SHARED void start_walk(GLOBAL SetWalk* walk, double total, double misses) {
  const Pair extremes = {total, 0};
  walk->extremes = extremes;
  walk->total = total;
  walk->misses = misses;
}

SHARED i32 finish_walk(GLOBAL const SetWalk* walk, double genes, u32 alternative) {
  GLOBAL const double* extremes = (GLOBAL const double*)&walk->extremes;
  const double gained = walk->total * genes;
  return score_of_extremes(extremes[0] + gained - walk->total, gained - extremes[1], walk->total,
                           walk->misses, alternative);
}

// Gene g is in the sets gene_sets[gene_offsets[g]] up to gene_sets[gene_offsets[g + 1]].
// weights[position] are integers; with `unweighted` they are taken as 1.
SHARED void sweep_sets(GLOBAL const u64* ranked, GLOBAL const u32* weights, bool unweighted,
                       u32 genes, GLOBAL const u32* gene_offsets, GLOBAL const u16* gene_sets,
                       GLOBAL SetWalk* walks) {
  const Pair signs = {-1, 1};
  for (u32 position = 0; position < genes; ++position) {
    // Genes come in random order, so their offsets are fetched early, and then their sets.
    if (position + 16 < genes) {
      PREFETCH(gene_offsets + (u32)ranked[position + 16]);
      GLOBAL const u32* soon = gene_offsets + (u32)ranked[position + 6];
      PREFETCH(gene_sets + soon[0]);
      PREFETCH(gene_sets + (soon[0] + soon[1]) / 2);
      PREFETCH(gene_sets + soon[1]);
    }
    const double weight = unweighted ? 1 : (i32)weights[position];
    // Both distances are updated at once: each either carries on past this hit, or starts here.
    const Pair by_misses = {-weight, weight};
    const Pair after_hit = {0, weight};
    const Pair by_total = {-(double)position, position + 1.0};
    for (u32 side = 0; side <= MIRRORED; ++side) {
      const u32 gene =
          side == 0 ? (u32)ranked[position] : genes + (u32)ranked[genes - 1 - position];
      GLOBAL const u16* end = gene_sets + gene_offsets[gene + 1];
      for (GLOBAL const u16* set = gene_sets + gene_offsets[gene]; set != end; ++set) {
        GLOBAL SetWalk* walk = walks + *set;
        const Pair carried = walk->extremes + (signs * walk->total + by_misses * walk->misses);
        const Pair here = by_total * walk->total + after_hit * walk->misses;
        walk->extremes = carried > here ? carried : here;
      }
    }
  }
}

// Scores every row, given totals[row] and the layout of RowsByGene. Sets that weigh
// nothing get a second sweep, with weights of one.
SHARED void sweep_all_sets(GLOBAL const u64* ranked, GLOBAL const u32* weights, u32 genes,
                           GLOBAL const u32* gene_offsets, GLOBAL const u16* gene_sets, u32 rows,
                           GLOBAL const u32* sizes, GLOBAL const double* totals, u32 alternative,
                           GLOBAL SetWalk* walks, GLOBAL i32* scores, u64 stride) {
  for (u32 first = 0; first < rows; first += SWEPT_TOGETHER, gene_offsets += genes << MIRRORED) {
    const u32 end = rows - first < SWEPT_TOGETHER ? rows : first + SWEPT_TOGETHER;
    for (u32 sweeps = 1, sweep = 0; sweep < sweeps; ++sweep) {
      for (u32 row = first; row < end; ++row) {
        start_walk(walks + row - first, sweep == 0 ? totals[row] : sizes[row], genes - sizes[row]);
      }
      sweep_sets(ranked, weights, sweep == 1, genes, gene_offsets, gene_sets, walks);
      for (u32 row = first; row < end; ++row) {
        const bool weightless = totals[row] == 0;
        if (weightless) sweeps = 2;
        if (weightless == (sweep == 1))
          scores[row * stride] = finish_walk(walks + row - first, genes, alternative);
      }
    }
  }
}
