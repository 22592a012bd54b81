// A set's score in one cell, from the sums of its members' weights. All of it is in integers.
//
// A level is a score in fixed point, with LEVEL_BITS bits after the point. UCell and AUCell have
// one weight for each gene. ssGSEA has three, and its level is the score divided by the number of
// genes.

#define LEVEL_BITS 25
#define SCALE_BITS 38

// sum / whole as a level, where `scale` is 2^(LEVEL_BITS + SCALE_BITS) / whole, and sum <= whole.
SHARED i32 level_of_share(u64 sum, u64 scale) {
  return (i32)((sum * scale + ((u64)1 << (SCALE_BITS - 1))) >> SCALE_BITS);
}

// ssGSEA's running sum, added up over the list, is the weighted mean rank of the hits less the mean
// rank of the misses. With r for a rank from the bottom and x = r / genes, the three sums over the
// hits are of x^(1 + weight), x^weight and 2r. `scale` is for a whole of 2 * genes * misses.
SHARED i32 level_of_walk(u64 weighted_ranks, u64 weights, u64 doubled_ranks, u64 scale, u32 genes) {
  const i32 hits = (i32)(((weighted_ranks << LEVEL_BITS) + weights / 2) / weights);
  return hits - level_of_share((u64)genes * (genes + 1) - doubled_ranks, scale);
}
