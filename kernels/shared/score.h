// The enrichment score, as an integer in units of 2^-30.
//
// For a set of k in a list of n, with total weight W, the running sum is followed times
// W * (n - k): a hit adds its weight times (n - k), and a miss subtracts W. With integer weights
// and W * n <= 2^53, doubles hold every step exactly, whatever the order of the additions.

#define SCORE_ONE 1073741824

// The values of permsea::Alternative.
#define TWO_SIDED 0U
#define GREATER 1U
#define LESS 2U

// `distance` >= 0 from zero, in units of the score. `unit` is SCORE_ONE / (W * (n - k)).
SHARED i32 rounded_distance(double distance, double unit) { return (i32)(distance * unit + 0.5); }

// From how far the running sum went above and below zero.
SHARED i32 signed_score(i32 above, i32 below, u32 alternative) {
  if (alternative == GREATER) return above;
  if (alternative == LESS) return -below;
  return above > below ? above : above < below ? -below : 0;
}

SHARED i32 score_of_extremes(double highest, double lowest, double total, double misses,
                             u32 alternative) {
  const double unit = SCORE_ONE / (total * misses);
  return signed_score(rounded_distance(highest, unit), rounded_distance(-lowest, unit),
                      alternative);
}

// The definition that every faster form must match. `hits` are ascending positions in the list, of
// which two may be equal if one is mirrored. They are
// `stride` apart in memory; weights[position] need not be integers.
SHARED i32 score_of_hits(GLOBAL const double* weights, u32 genes, GLOBAL const u32* hits,
                         u64 stride, u32 size, u32 alternative) {
  const double misses = genes - size;
  double total = 0;
  for (u32 j = 0; j < size; ++j) total += weights[hits[j * stride]];
  // We subtract position * W, which counts earlier hits as misses too, so each hit adds W back. A
  // set that weighs nothing takes weights of one: a hit then adds (n - k) + k.
  const double added_back = total > 0 ? total : genes;
  total = total > 0 ? total : size;

  double gained = 0;
  double highest = total;  // W too high throughout: just after a hit, its own W is not yet due
  double lowest = 0;
  for (u32 j = 0; j < size; ++j) {
    const u32 position = hits[j * stride];
    const double lost = position * total;
    lowest = smaller(gained - lost, lowest);
    gained += weights[position] * misses + added_back;
    highest = larger(gained - lost, highest);
  }
  return score_of_extremes(highest - total, lowest, total, misses, alternative);
}
