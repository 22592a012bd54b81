// score_gene_sets: the score of a random gene set of every size, for a batch of permutations.
//
// Work      A group per permutation. Each item walks ITEM_ROWS neighbouring sizes at a time.
// Reads     weights[position], sizes[row] ascending
// Writes    scores[row][permutation]
// Method    gene_draws.h sorts the largest set. Sizes are then walked in tiers from the largest
//           down, and between tiers the hits that no smaller set holds are dropped.
// Memory    A Workspace per group: local if it fits, otherwise in `spill`.
// Tunables  SOLO, SHUFFLES, INTEGERS, UNROLL and SPILL change speed, never the result. A group is
//           32 items of one row each, or with SOLO one item of 16 rows. INTEGERS needs an EXACT
//           list, and groups of 32.
// Matches   score_of_hits(), bit for bit.

// An item's values, one for each of its rows.
#if ITEM_ROWS == 1
typedef Sum Reals;
typedef u32 Orders;
#define LOAD(array) (array)[0]
#define STORE(value, array) ((array)[0] = (value))
#define TO_REALS (Sum)
typedef u32 Order;
#else
typedef double16 Reals;
typedef long16 Orders;
#define LOAD(array) vload16(0, array)
#define STORE(value, array) vstore16(value, 0, array)
#define TO_REALS convert_double16
typedef long Order;
#endif

// Fusing is allowed only where it cannot round differently.
#if EXACT
#define MULTIPLY_ADD(a, b, c) fma(a, b, c)
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

// Every item's `vote`, a bit each. Also a barrier.
SHARED u32 votes_of(bool vote, __local u32* votes) {
#if SHUFFLES
  u32 all;
  asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff;}"
               : "=r"(all)
               : "r"((u32)vote)
               : "memory");
  return all;
#else
  if (ITEM == 0) *votes = 0;
  SYNC();
  atomic_or(votes, (u32)vote << ITEM);
  SYNC();
  const u32 all = *votes;
  SYNC();
  return all;
#endif
}

// Keeps, in list order, the first `size` hits that were drawn.
SHARED void drop_later_hits(WORK Workspace* work, u32 count, u32 size, __local u32* votes) {
  u32 kept = 0;
  SYNC();
  for (u32 first = 0; first < count; first += GROUP) {
    const Hit hit = work->hits[min(first + ITEM, count - 1)];
    const Sum weight = work->phase.weights[min(first + ITEM, count - 1)];
    const bool stays = first + ITEM < count && hit.order < size;
    const u32 staying = SOLO ? stays : votes_of(stays, votes);
    const u32 place = kept + popcount(staying & ((1U << ITEM) - 1));
    // A lone item writes without a branch: a hit that goes is overwritten by the next.
    if (SOLO || stays) {
      work->hits[place] = hit;
      work->phase.weights[place] = weight;
    }
    kept += popcount(staying);
  }
  SYNC();
}

// The running sum's extremes, in the terms of score_of_hits(). A hit outside a row's set samples
// that row's sum, which cannot move its extremes.
typedef struct {
  Reals highest, lowest;
} Extremes;

SHARED Extremes extremes_of(WORK const Workspace* work, u32 count, u32 genes, Orders set_size,
                            Reals total, Reals misses, Reals added_back) {
#if INTEGERS
  // Each step is a product with a factor of 32 bits. A hit outside the set is a miss, due later.
  long miss_step = -total;
  OPAQUE(miss_step);
  const u32 weightless = added_back != total;
  long level = 0;
  u32 passed = 0;
  Extremes extremes = {0, 0};
#pragma unroll UNROLL
  for (u32 i = 0; i < count; ++i) {
    const Hit hit = work->hits[i];
    const u32 member = hit.order < set_size;
    level += (hit.position - passed) * miss_step;
    extremes.lowest = min(extremes.lowest, level);
    level += (work->phase.weights[i] | weightless) * (member * (u32)misses);
    extremes.highest = max(extremes.highest, level);
    passed = hit.position + member;
  }
#elif EXACT && !SOLO
  // By the distances of distances.h. A hit is (position, order), and two are read at once.
  const double miss_step = total * TWO_POW_600;
  misses *= TWO_POW_MINUS_474;
  added_back *= TWO_POW_MINUS_474;
  double below_highest = total * TWO_POW_MINUS_474;
  double above_lowest = 0;
  u32 position = 0;
#define STEP(hit, weight)                                                               \
  {                                                                                     \
    const double gap = as_subnormal(hit.x - position);                                  \
    const double gain = zero_unless(hit.y < set_size, fma(weight, misses, added_back)); \
    below_highest = at_least_zero(fma(gap, miss_step, below_highest) - gain);           \
    above_lowest = at_least_zero(fma(-gap, miss_step, above_lowest)) + gain;            \
    position = hit.x;                                                                   \
  }
#pragma unroll UNROLL
  for (u32 i = 0; i < count / 2; ++i) {
    const uint4 hits = ((WORK const uint4*)work->hits)[i];
    const double2 weights = ((WORK const double2*)work->phase.weights)[i];
    STEP(hits.lo, weights.x)
    STEP(hits.hi, weights.y)
  }
  const uint2 last = ((WORK const uint2*)work->hits)[count - 1];
  if (count % 2 == 1) STEP(last, work->phase.weights[count - 1])
  const double level = (genes - position) * total;
  const Extremes extremes = {level + below_highest * TWO_POW_474 - total,
                             level - above_lowest * TWO_POW_474};
#else
  Reals gained = 0;
  Reals highest = total;
  Reals lowest = 0;
#pragma unroll UNROLL
  for (u32 i = 0; i < count; ++i) {
    const Hit hit = work->hits[i];
    const Reals position = (double)hit.position;
    const Reals before = MULTIPLY_ADD(-position, total, gained);
    lowest = before < lowest ? before : lowest;
    const Reals gain = MULTIPLY_ADD((Reals)work->phase.weights[i], misses, added_back);
    gained = (Orders)hit.order < set_size ? gained + gain : gained;
    const Reals after = MULTIPLY_ADD(-position, total, gained);
    highest = after > highest ? after : highest;
  }
  const Extremes extremes = {highest - total, lowest};
#endif
  return extremes;
}

// Scores this item's rows: those from `last_row` down, which may be negative for idle items.
SHARED void walk_rows(WORK const Workspace* work, u32 count, __global const Sum* row_totals,
                      u32 genes, __global const u32* sizes, i32 last_row, u32 alternative,
                      __global i32* scores, u32 stride) {
  Order row_sizes[ITEM_ROWS];
  Sum totals[ITEM_ROWS], highests[ITEM_ROWS], lowests[ITEM_ROWS];
  for (i32 r = 0; r < ITEM_ROWS; ++r) {
    row_sizes[r] = sizes[max(last_row - r, 0)];
    totals[r] = row_totals[max(last_row - r, 0)];
  }
  const Orders set_size = LOAD(row_sizes);
  const Reals misses = (Sum)genes - TO_REALS(set_size);
  Reals total = LOAD(totals);
#if !EXACT
  // Sums of weights that are not integers depend on their order, which score_of_hits() fixes.
  total = 0;
  for (u32 i = 0; i < count; ++i)
    total += (Orders)work->hits[i].order < set_size ? work->phase.weights[i] : (Reals)0;
#endif
  const Reals added_back = total > 0 ? total : (Reals)genes;
  total = total > 0 ? total : TO_REALS(set_size);

  const Extremes extremes = extremes_of(work, count, genes, set_size, total, misses, added_back);
  STORE(extremes.highest, highests);
  STORE(extremes.lowest, lowests);
  STORE(total, totals);
  for (i32 r = 0; r < ITEM_ROWS && r <= last_row; ++r) {
    scores[(u64)(last_row - r) * stride] =
        score_of_extremes(highests[r], lowests[r], totals[r], genes - row_sizes[r], alternative);
  }
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void score_gene_sets(
    u64 seed, u64 first, u32 count, u32 genes, __global const Sum* weights, u32 rows,
    __global const u32* sizes, u32 alternative, __global Sum* all_totals, __global Workspace* spill,
    __global i32* scores) {
  __local Sum partial_sums[GROUP];
  __local u32 marked;
#if SPILL
  __global Workspace* work = spill + get_group_id(0);
#else
  __local Workspace workspace;
  // The offset is zero. PoCL 3.1 crashes on these fields at a constant address.
  __local Workspace* work = &workspace + (SHUFFLES ? 0 : get_group_id(1));
#endif
  __global Sum* totals = all_totals + get_group_id(0) * rows;

  for (u32 column = get_group_id(0); column < count; column += get_num_groups(0)) {
    u32 held = sizes[rows - 1];
    const Stream stream = {seed, first + column, genes, (0U - genes) % genes};
    const u32 draws = mark_draws(stream, held, work, &marked, partial_sums);
    sort_hits(stream, held, draws, work, partial_sums);
    weigh_hits(held, weights, rows, sizes, work, totals, partial_sums);
    for (i32 top = rows - 1; top >= 0; top -= GROUP * ITEM_ROWS) {
      const u32 size = sizes[top];
      if (size < held) drop_later_hits(work, held, size, &marked);
      held = size;
      walk_rows(work, held, totals, genes, sizes, top - (i32)ITEM * ITEM_ROWS, alternative,
                scores + column, count);
    }
    SYNC();
  }
}
