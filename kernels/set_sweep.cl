// sweep_permutations: ranks the genes and scores every set, one permutation at a time per item.
//
// Work      For a CPU device. Each item has its own scratch.
// Reads     keys[permutation][gene]; members, one row after another; the rows that hold each gene;
//           with FIXED_WEIGHTS, fixed_weights[position]
// Writes    scores[row][permutation]
// Matches   FixedSetScorer on the host, bit for bit.

__kernel void sweep_permutations(u32 count, u32 genes, __global const u32* all_keys,
                                 double exponent, double full_weight,
                                 __global const u32* fixed_weights, u32 rows,
                                 __global const u32* sizes, __global const u32* members,
                                 __global const u32* gene_offsets, __global const u16* gene_rows,
                                 u32 alternative, __global u64* scratch, u64 scratch_words,
                                 __global i32* scores) {
  __global SetWalk* walks = (__global SetWalk*)(scratch + get_global_id(0) * scratch_words);
  __global double* totals = (__global double*)(walks + rows);
  __global u64* ranked = (__global u64*)(totals + rows);
  __global u64* spare = ranked + genes;
  __global u32* weights = (__global u32*)(spare + genes);
  __global u32* weights_by_gene = weights + genes;
  __global u32* counts = weights_by_gene + 2 * genes;

  for (u64 column = get_global_id(0); column < count; column += get_global_size(0)) {
    rank_genes(all_keys + column * genes, genes, ranked, spare, counts);
    const double largest = largest_magnitude(ranked[0] >> 32, ranked[genes - 1] >> 32);
    for (u32 i = 0; i < genes; ++i) {
      weights[i] = FIXED_WEIGHTS ? fixed_weights[i]
                                 : weight_of_key(ranked[i] >> 32, largest, exponent, full_weight);
      weights_by_gene[(u32)ranked[i]] = weights[i];
      if (MIRRORED) weights_by_gene[genes + (u32)ranked[genes - 1 - i]] = weights[i];
    }
    __global const u32* member = members;
    for (u32 row = 0; row < rows; ++row) {
      u64 total = 0;
      for (u32 i = 0; i < sizes[row]; ++i) total += weights_by_gene[*member++];
      totals[row] = total;
    }
    sweep_all_sets(ranked, weights, genes, gene_offsets, gene_rows, rows, sizes, totals,
                   alternative, walks, scores + column, count);
  }
}
