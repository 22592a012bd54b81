// score_gene_sets: the score of a random gene set of every size, for a batch of permutations.
//
// Work      A group per permutation. Each item walks ITEM_ROWS neighbouring sizes at a time.
// Reads     weights[position], sizes[row] ascending
// Writes    scores[row][permutation]
// Method    The set of size k is the first k distinct draws of the permutation's stream. Draws are
//           marked in a bitmap, whose running bit count sorts them. Sizes are walked in tiers from
//           the largest down, and between tiers the hits that no smaller set holds are dropped.
// Memory    A Workspace per group: local if it fits, otherwise in `spill`.
// Tunables  SOLO, SHUFFLES, UNROLL and SPILL change speed, never the result. A group is 32 items
//           of one row each, or with SOLO one item of 16 rows.
// Matches   score_of_hits(), bit for bit.

typedef struct __attribute__((aligned(16))) {
  double weight;
  u32 position;
  u32 time;  // of the first draw of this gene
} Hit;

typedef struct __attribute__((aligned(8))) {
  u32 bits;    // one for each of 32 genes
  u32 before;  // how many are set in earlier words
} Word;

// Sorting and walking take turns, so that more groups fit on a device at once.
typedef union {
  struct {
    Word taken[WORDS];
    u32 times[MOST_HITS + 1];
  } sorting;
  Hit hits[MOST_HITS];
} Workspace;

// A set's total weight, and the time before which its genes were drawn.
typedef struct __attribute__((aligned(16))) {
  double total;
  u64 time;
} Prefix;

#if SPILL
#define WORK __global
#else
#define WORK __local
#endif

#if ITEM_ROWS == 1
typedef double Reals;
typedef u32 Times;
#define LOAD(array) (array)[0]
#define STORE(value, array) ((array)[0] = (value))
typedef u32 Time;
#else
typedef double16 Reals;
typedef long16 Times;
#define LOAD(array) vload16(0, array)
#define STORE(value, array) vstore16(value, 0, array)
typedef long Time;
#endif

#if EXACT
#define MULTIPLY_ADD(a, b, c) fma(a, b, c)
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

// Four draws of a permutation's stream. Loops over them have no branches, so their loads overlap.
typedef struct {
  u32 gene[4];
  bool valid[4];
} Draws;

typedef struct {
  u64 seed, permutation;
  u32 genes;
  u32 rejected;  // bounded_draw() skips the products whose low word is below this
} Stream;

SHARED Draws draws_of(Stream stream, u32 block, u32 from, u32 to) {
  const RandomBlock words = philox(stream.seed, block, FOR_GENE_SETS, stream.permutation);
  Draws draws;
  UNROLLED(w, 4) {
    const u64 product = (u64)words.word[w] * stream.genes;
    draws.gene[w] = product >> 32;
    draws.valid[w] = ((u32)product >= stream.rejected) & (4 * block + w - from < to - from);
  }
  return draws;
}

// This item's part of the blocks that hold the draws from `from` up to `to`.
#define EACH_BLOCK(block, from, to)                                             \
  for (u32 block = own_part(((to) + 3) / 4 - (from) / 4, GROUP).x + (from) / 4, \
           end = own_part(((to) + 3) / 4 - (from) / 4, GROUP).y + (from) / 4;   \
       block < end; ++block)

// Where a marked gene stands among the hits. For another gene, at most the number of hits.
SHARED u32 place_of(WORK Workspace* work, u32 gene) {
  const Word word = work->sorting.taken[gene / 32];
  return word.before + popcount(word.bits & ((1U << gene % 32) - 1));
}

// Returns whether the gene was still free.
SHARED bool mark(WORK Workspace* work, u32 gene, bool valid) {
  WORK u32* word = &work->sorting.taken[gene / 32].bits;
  const u32 bit = (u32)valid << gene % 32;
#if SOLO
  const u32 before = *word;
  *word = before | bit;
#else
  const u32 before = atomic_or(word, bit);
#endif
  return (~before & bit) != 0;
}

// Marks draws until `wanted` genes are taken, never one more. Returns the number of draws.
SHARED u32 mark_draws(Stream stream, u32 wanted, WORK Workspace* work, __local u32* marked,
                      __local double* room) {
  EACH(word, WORDS, GROUP) work->sorting.taken[word].bits = 0;
  if (ITEM == 0) *marked = 0;
  SYNC();
  u32 count = 0;
  for (u32 missing = wanted; missing > 0;) {
    u32 fresh = 0;
    EACH_BLOCK(block, count, count + missing) {
      const Draws draws = draws_of(stream, block, count, count + missing);
      UNROLLED(w, 4) fresh += mark(work, draws.gene[w], draws.valid[w]);
    }
    if (fresh > 0) atomic_add(marked, fresh);
    SYNC();
    count += missing;
    missing = wanted - *marked;
    SYNC();
  }

  WORK Word* own = work->sorting.taken + ITEM * (WORDS / GROUP);
  u32 before = 0;
  for (u32 i = 0; i < WORDS / GROUP; ++i) before += popcount(own[i].bits);
  double total;
  before = sum_before(before, room, GROUP, &total);
  for (u32 i = 0; i < WORDS / GROUP; ++i) {
    own[i].before = before;
    before += popcount(own[i].bits);
  }
  return count;
}

// Fills the hits in list order, by way of `sorted`, and prefixes[k - 1] for each size k.
SHARED void sort_hits(Stream stream, u32 wanted, u32 drawn, __global const double* weights,
                      WORK Workspace* work, __global Hit* sorted, __global Prefix* prefixes,
                      __local double* room) {
  WORK u32* times = work->sorting.times;
  EACH(i, wanted + 1, GROUP) times[i] = NO_DRAW;
  SYNC();
  u32 place[4];
  EACH_BLOCK(block, 0, drawn) {
    const Draws draws = draws_of(stream, block, 0, drawn);
    UNROLLED(w, 4) place[w] = place_of(work, draws.gene[w]);
    UNROLLED(w, 4) GROUP_MIN(&times[place[w]], draws.valid[w] ? 4 * block + w : NO_DRAW);
  }
  SYNC();

  // The first pass finds where this item's part starts, which a lone item knows.
  u32 count = 0;
  double total = 0;
  UNROLLED(writing, 2) {
    if (SOLO && !writing) continue;
    EACH_BLOCK(block, 0, drawn) {
      const Draws draws = draws_of(stream, block, 0, drawn);
      double weight[4];
      UNROLLED(w, 4) weight[w] = weights[draws.gene[w]];
      UNROLLED(w, 4) place[w] = place_of(work, draws.gene[w]);
      UNROLLED(w, 4) {
        const u32 time = 4 * block + w;
        if (!draws.valid[w] | (times[place[w]] != time)) continue;
        total += weight[w];
        const Hit hit = {weight[w], draws.gene[w], time};
        const Prefix prefix = {total, time + 1};
        if (writing) sorted[place[w]] = hit;
        if (writing) prefixes[count] = prefix;
        ++count;
      }
    }
    double overall;
    if (!writing) count = sum_before(count, room, GROUP, &overall);
    if (!writing) total = sum_before(total, room, GROUP, &overall);
  }
  SYNC();
  EACH(i, wanted, GROUP)((WORK uint4*)work->hits)[i] = ((__global const uint4*)sorted)[i];
  SYNC();
}

// A bit for each item of the group. Also a barrier.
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

// Keeps, in order, the hits drawn before `time`.
SHARED void drop_later_hits(WORK Hit* hits, u32 count, u32 time, __local u32* votes) {
  u32 kept = 0;
  SYNC();
  for (u32 first = 0; first < count; first += GROUP) {
    const Hit hit = hits[min(first + ITEM, count - 1)];
    const bool stays = first + ITEM < count && hit.time < time;
    const u32 staying = SOLO ? stays : votes_of(stays, votes);
    if (SOLO || stays) hits[kept + popcount(staying & ((1U << ITEM) - 1))] = hit;
    kept += popcount(staying);
  }
  SYNC();
}

// The running sum's extremes, in the terms of score_of_hits(). A hit outside a row's set samples
// that row's sum, which cannot move its extremes.
typedef struct {
  Reals highest, lowest;
} Extremes;

SHARED Extremes extremes_of(WORK const Hit* hits, u32 count, u32 genes, Times until, Reals total,
                            Reals misses, Reals refund) {
#if EXACT && !SOLO
  const double miss_step = total * RAISED;
  misses *= LOWERED;
  refund *= LOWERED;
  double below_highest = total * LOWERED;
  double above_lowest = 0;
  u32 position = 0;
#pragma unroll UNROLL
  for (u32 i = 0; i < count; ++i) {
    const uint4 hit = ((WORK const uint4*)hits)[i];  // in one load
    const double gap = minute(hit.z - position);
    const double gain = zero_unless(hit.w < until, fma(as_double(hit.xy), misses, refund));
    below_highest = at_least_zero(fma(gap, miss_step, below_highest) - gain);
    above_lowest = at_least_zero(fma(-gap, miss_step, above_lowest)) + gain;
    position = hit.z;
  }
  const double level = (genes - position) * total;
  const Extremes extremes = {level + below_highest * RESTORED - total,
                             level - above_lowest * RESTORED};
#else
  Reals gained = 0;
  Reals highest = total;
  Reals lowest = 0;
#pragma unroll UNROLL
  for (u32 i = 0; i < count; ++i) {
    const Hit hit = hits[i];
    const Reals position = (double)hit.position;
    const Reals before = MULTIPLY_ADD(-position, total, gained);
    lowest = before < lowest ? before : lowest;
    const Reals gain = MULTIPLY_ADD((Reals)hit.weight, misses, refund);
    gained = (Times)hit.time < until ? gained + gain : gained;
    const Reals after = MULTIPLY_ADD(-position, total, gained);
    highest = after > highest ? after : highest;
  }
  const Extremes extremes = {highest - total, lowest};
#endif
  return extremes;
}

// Scores this item's rows: those from `last_row` down, which may be negative for idle items.
SHARED void walk_rows(WORK const Hit* hits, u32 count, __global const Prefix* prefixes, u32 genes,
                      __global const u32* sizes, i32 last_row, u32 alternative,
                      __global i32* scores, u32 stride) {
  double row_sizes[ITEM_ROWS], totals[ITEM_ROWS], highests[ITEM_ROWS], lowests[ITEM_ROWS];
  Time times[ITEM_ROWS];
  for (i32 r = 0; r < ITEM_ROWS; ++r) {
    const u32 size = sizes[max(last_row - r, 0)];
    row_sizes[r] = size;
    totals[r] = prefixes[size - 1].total;
    times[r] = prefixes[size - 1].time;
  }
  const Times until = LOAD(times);
  const Reals misses = (double)genes - LOAD(row_sizes);
  Reals total = LOAD(totals);
#if !EXACT
  total = 0;
  for (u32 i = 0; i < count; ++i) total += (Times)hits[i].time < until ? hits[i].weight : (Reals)0;
#endif
  const Reals refund = total > 0 ? total : (Reals)genes;
  total = total > 0 ? total : LOAD(row_sizes);

  const Extremes extremes = extremes_of(hits, count, genes, until, total, misses, refund);
  STORE(extremes.highest, highests);
  STORE(extremes.lowest, lowests);
  STORE(total, totals);
  for (i32 r = 0; r < ITEM_ROWS && r <= last_row; ++r) {
    scores[(u64)(last_row - r) * stride] =
        score_of_extremes(highests[r], lowests[r], totals[r], genes - row_sizes[r], alternative);
  }
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void score_gene_sets(
    u64 seed, u64 first, u32 count, u32 genes, __global const double* weights, u32 rows,
    __global const u32* sizes, u32 alternative, __global Hit* all_sorted,
    __global Prefix* all_prefixes, __global Workspace* spill, __global i32* scores) {
  __local double room[GROUP];
  __local u32 marked;
#if SPILL
  __global Workspace* work = spill + get_group_id(0);
#else
  __local Workspace workspace;
  __local Workspace* work = &workspace;
#endif
  __global Hit* sorted = all_sorted + get_group_id(0) * MOST_HITS;
  __global Prefix* prefixes = all_prefixes + get_group_id(0) * MOST_HITS;

  for (u32 column = get_group_id(0); column < count; column += get_num_groups(0)) {
    u32 held = sizes[rows - 1];
    const Stream stream = {seed, first + column, genes, (0U - genes) % genes};
    const u32 draws = mark_draws(stream, held, work, &marked, room);
    sort_hits(stream, held, draws, weights, work, sorted, prefixes, room);
    for (i32 top = rows - 1; top >= 0; top -= GROUP * ITEM_ROWS) {
      const u32 size = sizes[top];
      if (size < held) drop_later_hits(work->hits, held, prefixes[size - 1].time, &marked);
      held = size;
      walk_rows(work->hits, held, prefixes, genes, sizes, top - (i32)ITEM * ITEM_ROWS, alternative,
                scores + column, count);
    }
    SYNC();
  }
}
