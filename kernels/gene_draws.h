// How a group of score_gene_sets draws a permutation's genes and sorts them. The set of size k is
// the first k distinct draws of the permutation's stream. Draws are marked in a bitmap, whose
// running bit count gives each its place in the list's order.

// Weights and their sums are doubles, or with INTEGERS the same whole numbers in 64 bits.
typedef SUM Sum;

typedef struct __attribute__((aligned(8))) {
  u32 position;
  u32 order;  // among the distinct draws
} Hit;

// The bitmap and the weights take turns, so that more groups fit on a device at once. A lone item
// has no barriers to keep their turns apart.
#if SOLO
#define OVERLAID struct
#else
#define OVERLAID union
#endif

typedef struct __attribute__((aligned(16))) {
  Hit hits[MOST_HITS];
  OVERLAID {
    struct {
      u32 taken[2 * WORDS];     // a bit for each gene
      u32 taken_before[WORDS];  // bits set before each 64
    } bitmap;
    Sum weights[MOST_HITS];
  }
  phase;
} Workspace;

// The address space of the Workspace.
#if SPILL
#define WORK __global
#else
#define WORK __local
#endif

// These return what was there before.
#if SOLO
SHARED u32 group_or(WORK u32* word, u32 bits) {
  const u32 before = *word;
  *word = before | bits;
  return before;
}
SHARED u32 replace_if(WORK u32* word, u32 expected, u32 value) {
  const u32 before = *word;
  *word = before == expected ? value : before;
  return before;
}
#else
#define group_or atomic_or
#define replace_if atomic_cmpxchg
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

// Only those from `from` up to `to` are valid, which one unsigned comparison tests.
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

SHARED u64 taken_of(WORK const Workspace* work, u32 word) {
  return as_ulong(((WORK const uint2*)work->phase.bitmap.taken)[word]);
}

// Where a marked gene stands among the hits. Any other gets some place, which may hold anything.
SHARED WORK Hit* hit_of(WORK Workspace* work, u32 gene) {
  const u64 earlier = taken_of(work, gene / 64) & ((1UL << gene % 64) - 1);
  return work->hits +
         min(work->phase.bitmap.taken_before[gene / 64] + (u32)popcount(earlier), MOST_HITS - 1U);
}

// Returns whether the gene was still free.
SHARED bool mark(WORK Workspace* work, u32 gene, bool valid) {
  const u32 bit = (u32)valid << gene % 32;
  return (~group_or(work->phase.bitmap.taken + gene / 32, bit) & bit) != 0;
}

// Marks draws until `wanted` genes are taken, never one more. Returns the number of draws.
SHARED u32 mark_draws(Stream stream, u32 wanted, WORK Workspace* work, __local u32* marked,
                      __local Sum* partial_sums) {
  EACH(word, WORDS, GROUP)((WORK uint2*)work->phase.bitmap.taken)[word] = 0;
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

  const u32 own = ITEM * (WORDS / GROUP);
  u32 before = 0;
  for (u32 i = 0; i < WORDS / GROUP; ++i) before += popcount(taken_of(work, own + i));
  Sum total;
  before = sum_before(before, partial_sums, GROUP, &total);
  for (u32 i = 0; i < WORDS / GROUP; ++i) {
    work->phase.bitmap.taken_before[own + i] = before;
    before += popcount(taken_of(work, own + i));
  }
  return count;
}

// Says that a hit is the `index`th new gene in the draws of `item`. The top bit tells a claim from
// the time of a draw.
SHARED u32 pack_claim(u32 item, u32 index) { return 1U << 31 | item << 24 | index; }
SHARED u32 item_of_claim(u32 claim) { return claim >> 24 & 127; }
SHARED u32 index_of_claim(u32 claim) { return claim % (1U << 24); }

// Fills the hits, in list order. A gene may be drawn twice, so a hit's `order` takes three steps:
// the time of its earliest draw, then that draw's claim, then its number among the distinct draws.
// Draws are computed again in each step, which is cheaper than the local memory to keep them.
SHARED void sort_hits(Stream stream, u32 wanted, u32 drawn, WORK Workspace* work,
                      __local Sum* partial_sums) {
  EACH(i, wanted, GROUP) work->hits[i].order = NO_DRAW;
  SYNC();
  WORK Hit* hit[4];
  EACH_BLOCK(block, 0, drawn) {
    const Draws draws = draws_of(stream, block, 0, drawn);
    UNROLLED(w, 4) hit[w] = hit_of(work, draws.gene[w]);
    UNROLLED(w, 4) GROUP_MIN(&hit[w]->order, draws.valid[w] ? 4 * block + w : NO_DRAW);
  }
  SYNC();
  u32 count = 0;
  EACH_BLOCK(block, 0, drawn) {
    const Draws draws = draws_of(stream, block, 0, drawn);
    UNROLLED(w, 4) hit[w] = hit_of(work, draws.gene[w]);
    UNROLLED(w, 4) {
      const u32 time = 4 * block + w;
      const u32 found =
          replace_if(&hit[w]->order, draws.valid[w] ? time : NO_DRAW, pack_claim(ITEM, count));
      if (!draws.valid[w] | (found != time)) continue;
      hit[w]->position = draws.gene[w];
      ++count;
    }
  }
  Sum overall;
  partial_sums[ITEM] = sum_before(count, partial_sums, GROUP, &overall);
  SYNC();
  EACH(i, wanted, GROUP) {
    const u32 claim = work->hits[i].order;
    work->hits[i].order = (u32)partial_sums[item_of_claim(claim)] + index_of_claim(claim);
  }
  SYNC();
}

// Puts the hits' weights in the order of their drawing, or of the list. Eight at a time, so that
// the loads overlap.
SHARED void fetch_weights(__global const Sum* list, u32 count, bool as_drawn,
                          WORK Workspace* work) {
  for (u32 first = ITEM; first < count; first += 8 * GROUP) {
    Hit hit[8];
    Sum weight[8];
    UNROLLED(i, 8) hit[i] = work->hits[min(first + i * GROUP, count - 1)];
    UNROLLED(i, 8) weight[i] = list[hit[i].position];
    UNROLLED(i, 8) {
      const u32 place = first + i * GROUP;
      if (place < count) work->phase.weights[as_drawn ? hit[i].order : place] = weight[i];
    }
  }
}

// Writes each row's total weight, and leaves the weights in the order of the hits.
SHARED void weigh_hits(u32 wanted, __global const Sum* list, u32 rows, __global const u32* sizes,
                       WORK Workspace* work, __global Sum* totals, __local Sum* partial_sums) {
  WORK Sum* weights = work->phase.weights;
  fetch_weights(list, wanted, true, work);
  SYNC();
  const uint2 part = own_part(wanted, GROUP);
  Sum total = 0;
  for (u32 i = part.x; i < part.y; ++i) total += weights[i];
  Sum overall;
  total = sum_before(total, partial_sums, GROUP, &overall);
  for (u32 i = part.x; i < part.y; ++i) weights[i] = total += weights[i];
  SYNC();
  EACH(row, rows, GROUP) totals[row] = weights[sizes[row] - 1];
  SYNC();
  fetch_weights(list, wanted, false, work);
  SYNC();
}
