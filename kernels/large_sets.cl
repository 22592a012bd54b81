// score_large_sets: the scores of gene sets that are too large for score_sets to sort.
//
// Work      A group per permutation and set.
// Reads     positions and weights as the ranking writes them; members, one set after another, from
//           offsets[set]; rows[set]
// Writes    scores[row][permutation]
// Method    The members' positions are marked in a bitmap, which sorts them. Each item then walks
//           its own words of it, in integers.
// Memory    The bitmap has WORDS words, and with MIRRORED a second bit for each position.
//           A longer list is taken in WINDOWS.
// Tunables  GROUP and WORDS change speed, never the result.
// Matches   score_of_hits(), bit for bit.

// Weights and hits are counted in one number. A set's weight times `genes` is at most 2^53.
SHARED u64 counted(u64 weight, u32 hits, u32 hit_bits) { return (weight << hit_bits) + hits; }

// Visits the positions that this item's words of the bitmap hold, in order.
#define EACH_HIT(position)                                                  \
  for (u32 word = part.x; word < part.y; ++word)                            \
    for (u32 bits = marked[word], position;                                 \
         position = (first + 32 * word + clz(bits)) >> MIRRORED, bits != 0; \
         bits ^= 0x80000000U >> clz(bits))

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void score_large_sets(
    u32 count, u32 genes, __global const Position* restrict positions,
    __global const u32* restrict weights, u32 sets, __global const u32* restrict members,
    __global const u32* restrict offsets, __global const u32* restrict rows, u32 alternative,
    __global i32* restrict scores) {
  __local u32 marked[WORDS];
  __local u64 partial_sums[GROUP];
  __local i32 reached[2];
  const u64 column = (u32)get_group_id(0) / sets;
  const u32 set = (u32)get_group_id(0) % sets;
  positions += column * POSITIONS(genes);
  if (!FIXED_WEIGHTS) weights += column * ROOM_FOR(genes);
  members += offsets[set];
  const u32 size = offsets[set + 1] - offsets[set];
  const u32 misses = genes - size;
  const u32 hit_bits = 32 - clz(genes);

  u64 total = 0;
#if WINDOWS
  u64 own_weight = 0;
  EACH(i, size, GROUP) own_weight += weights[positions[members[i]] / POSITION_SCALE];
  sum_before(own_weight, partial_sums, GROUP, &total);
#endif

  if (ITEM < 2) reached[ITEM] = 0;
  long highest = 0;
  long lowest = 0;
  u64 in_earlier_windows = 0;
  for (u32 first = 0; first < genes << MIRRORED; first += 32 * WORDS) {
    const u32 words = min(((genes << MIRRORED) - first + 31) / 32, (u32)WORDS);
    EACH(word, words, GROUP) marked[word] = 0;
    SYNC();
#pragma unroll 4
    EACH(i, size, GROUP) {
      const u32 place = (positions[members[i]] / POSITION_SCALE << MIRRORED) +
                        (MIRRORED && members[i] >= genes) - first;
      if (place / 32 < WORDS) atomic_or(&marked[place / 32], 0x80000000U >> place % 32);
    }
    SYNC();

    const uint2 part = own_part(words, GROUP);
    u64 own = 0;
    EACH_HIT(position) own += counted(weights[position], 1, hit_bits);
    u64 in_window;
    const u64 before = in_earlier_windows + sum_before(own, partial_sums, GROUP, &in_window);
    in_earlier_windows += in_window;
    if (!WINDOWS) total = in_window >> hit_bits;

    // A set that weighs nothing takes weights of one.
    const long miss_step = total > 0 ? total : size;
    u32 hits = before & ((1U << hit_bits) - 1);
    long gained = (total > 0 ? before >> hit_bits : hits) * misses;
    EACH_HIT(position) {
      const long lost = (i32)(position - hits++) * miss_step;
      lowest = min(lowest, gained - lost);
      gained += (long)(weights[position] | (total == 0)) * misses;
      highest = max(highest, gained - lost);
    }
    SYNC();
  }

  const double unit = SCORE_ONE / ((double)(total > 0 ? total : size) * misses);
  atomic_max(&reached[0], rounded_distance(highest, unit));
  atomic_max(&reached[1], rounded_distance(-lowest, unit));
  SYNC();
  if (ITEM == 0)
    scores[(u64)rows[set] * count + column] = signed_score(reached[0], reached[1], alternative);
}
