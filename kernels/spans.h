// What the kernels of the ranking share. Genes are ordered by (key, gene).
//
// A group can hold CAPACITY genes in local memory, so a list is cut in two ways. A *chunk* is
// CAPACITY genes as they come. A *span* is a stretch of the ranked list between two genes of a
// sample, and a *piece* is as many whole spans as fit. Every move between the two cuts goes through
// local memory, since scattering single genes in global memory is far slower.

#define CAPACITY (GROUP * ITEM_GENES)

// A word holds an index into the list, above a tag below CAPACITY.
SHARED u32 tagged(u32 index, u32 tag) { return index * CAPACITY + tag; }
SHARED u32 index_of(u32 word) { return word / CAPACITY; }
SHARED u32 tag_of(u32 word) { return word % CAPACITY; }

// An item holds ITEM_GENES of a chunk or a piece. Each warp has a stretch of its own, so that those
// past the end of a short one have nothing to do.
SHARED u32 held_number(u32 i) { return (ITEM / 32 * ITEM_GENES + i) * 32 + ITEM % 32; }
SHARED bool is_held(u32 i, u32 count) { return (i32)(32 * i) < (i32)(count - held_number(0)); }
#define EACH_HELD(i) UNROLLED(i, ITEM_GENES)

// A gene on its way is a pair: its key, above its index with a tag. Pairs compare as their genes
// do.
SHARED u64 pair_of(u32 key, u32 gene, u32 tag) { return as_ulong((uint2)(tagged(gene, tag), key)); }
SHARED u32 key_of(u64 pair) { return as_uint2(pair).y; }
SHARED u32 gene_of(u64 pair) { return index_of((u32)pair); }

SHARED u32 chunks_of(u32 genes) { return (genes + CAPACITY - 1) / CAPACITY; }

// Spreads the genes of a span over as many buckets. Only the order of the buckets matters, so
// devices may round this differently.
typedef struct __attribute__((aligned(16))) {
  float low;
  float scale;  // negative if all its keys are equal, and it is spread by gene
  u32 start;    // in the ranked list
  u32 last_bucket;
} Span;

#define PIECE_SPANS 64  // the most in a piece that fits

typedef struct {
  Span spans[SPANS];
  u32 first_key, last_key;
  u32 first_spans[SPANS + 2];  // of each piece, and then SPANS
} Plan;

// [chunk][span]: how many genes are in both an earlier chunk and an earlier span. The last row thus
// has the spans' starts.
typedef u32 CountsBefore[SPANS + 1];

// The negative of the value that the key was made of, so it ascends with the key.
SHARED float value_of(u32 key) { return as_float(key >> 31 ? key & 0x7fffffffU : ~key); }

// Ascends with the pair, from the span's start.
SHARED u32 bucket_of(Span span, u64 pair) {
  const float offset =
      (as_int(span.scale) < 0 ? (float)gene_of(pair) : value_of(key_of(pair))) - span.low;
  return span.start + min(convert_uint_sat(offset * fabs(span.scale)), span.last_bucket);
}

// The sum of `count` over the items before this one. A barrier must come between two calls.
SHARED u32 count_before(u32 count, __local u32* partial_sums) {
#if SHUFFLES
  u32 through = count;
  UNROLLED(step, 5) {
    const u32 earlier = shuffled(through, ITEM - (1 << step));
    if (ITEM % 32 >= 1 << step) through += earlier;
  }
  if (ITEM % 32 == 31) partial_sums[ITEM / 32] = through;
  SYNC();
  u32 earlier_warps = ITEM % 32 < ITEM / 32 ? partial_sums[ITEM % 32] : 0;
  UNROLLED(step, 5) earlier_warps += shuffled(earlier_warps, ITEM ^ (1 << step));
  return earlier_warps + through - count;
#else
  u32 total;
  return sum_before(count, partial_sums, GROUP, &total);
#endif
}
