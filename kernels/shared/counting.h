// How a null score is counted.

// The four sums kept for each null row.
#define SUM_ABOVE 0
#define SUM_BELOW 1
#define SQUARES_ABOVE 2
#define SQUARES_BELOW 3
#define SUMS_PER_ROW 4

// A permutation shares this much among its sets of each sign, for Broad's FDR.
#define WHOLE_SHARE 4294967296UL

// How many of the ascending `cuts` are at most `value`. Requires count > 0.
SHARED u32 cuts_at_most(GLOBAL const i32* cuts, u32 count, i32 value) {
  u32 first = 0;
  while (count > 1) {
    const u32 lower = count / 2;
    first += cuts[first + lower] <= value ? lower : 0;
    count -= lower;
  }
  return first + (cuts[first] <= value ? 1 : 0);
}

// A guide shortens that search: among the cuts, it says where each stretch of NES starts.
#define GUIDE_ENTRIES 16384

SHARED u32 guide_entry(i32 scaled) {
  const i32 entry = (scaled >> 9) + GUIDE_ENTRIES / 2;
  return entry < 0 ? 0 : entry < GUIDE_ENTRIES ? entry : GUIDE_ENTRIES - 1;
}

// `bins` equal bins cover [-1, 1]; the last includes 1.
SHARED u32 bin_of_score(i32 score, u32 bins) {
  const u32 bin = (u32)((u64)((u32)score + SCORE_ONE) * bins >> 31);
  return bin < bins ? bin : bins - 1;
}

SHARED void add_to_sums(i32 score, u64* sums) {
  const u64 below = (u64)0 - ((u32)score >> 31);  // all ones if negative; a branch would mispredict
  const u64 size = ((u32)score ^ (u32)below) - (u32)below;
  const u64 square = (size * size + SCORE_ONE / 2) >> 30;
  sums[SUM_ABOVE] += size & ~below;
  sums[SUM_BELOW] += size & below;
  sums[SQUARES_ABOVE] += square & ~below;
  sums[SQUARES_BELOW] += square & below;
}

// NES in units of 2^-20. `scales` holds a row's factors for positive and for negative scores.
SHARED i32 scaled_score(i32 score, GLOBAL const double* scales) {
  const double above = scales[0];
  const double below = scales[1];
  const double size = smaller(fabs((double)score) * (score < 0 ? below : above), 2e9);
  return score < 0 ? -(i32)size : (i32)size;
}
