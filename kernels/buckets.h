// How rank_by_buckets gives each gene a code that ascends with its (key, gene) pair.
//
// A sorted sample of the pairs bounds SPANS spans, and each span is cut evenly into buckets. That
// keeps buckets small whatever the distribution. A code is a bucket, and a mark that says where in
// the bucket the pair lies.

#define MARK_BITS 16

SHARED u32 bucket_of(u32 code) { return code >> MARK_BITS; }
SHARED u16 mark_of(u32 code) { return (u16)code; }

// Either every gene's key, or the pairs of one piece.
typedef struct {
  __global const u32* keys;
  __global const u64* pairs;
  bool paired;
  u32 count;
} Source;

typedef struct {
  u32 first_key, last_key;
  u32 sample_has_ties;
} Summary;

// A group's local memory.
typedef struct {
  __local u64* bounds;  // of the spans
  __local Summary* summary;
  __local u16* bucket_counts;  // each bucket's size, then its start, then its end
  __local u64* scratch;  // in turn: the sample, its tree, partial sums, the marks, and sorted keys
} Memory;

SHARED u64 pair_at(Source source, u32 i) {
  return source.paired ? source.pairs[i] : (u64)source.keys[i] << 32 | i;
}

// Fills the bounds and the summary, and leaves in the scratch a tree of the inner bounds, level by
// level: a search of the bounds themselves, in steps of a power of two, would keep to one bank.
SHARED void sample_bounds(Source source, u32 genes, Memory memory) {
  __local u64* sample = memory.scratch;
  __local u64* bounds = memory.bounds;
  __local Summary* summary = memory.summary;
  EACH(i, SPANS, GROUP) sample[i] = pair_at(source, (u64)i * source.count / SPANS);
  if (ITEM == 0) {
    summary->first_key = UINT_MAX;
    summary->last_key = summary->sample_has_ties = 0;
  }
  SYNC();
  u32 first_key = UINT_MAX;
  u32 last_key = 0;
  EACH(i, source.count, GROUP) {
    const u32 key = pair_at(source, i) >> 32;
    first_key = min(first_key, key);
    last_key = max(last_key, key);
  }
  atomic_min(&summary->first_key, first_key);
  atomic_max(&summary->last_key, last_key);
  EACH(i, SPANS, GROUP) {
    const u64 own = sample[i];
    u32 before = 0;
#pragma unroll 16
    for (u32 j = 0; j < SPANS; ++j) before += sample[j] < own;
    // With few genes the sample repeats, and the index tells the copies apart.
    for (u32 j = i; j > 0 && sample[j - 1] == own; --j) ++before;
    bounds[before] = own;
  }
  SYNC();
  if (ITEM == 0) {
    bounds[0] = (u64)summary->first_key << 32;
    bounds[SPANS] = (u64)summary->last_key << 32 | genes;
  }
  __local u64* tree = memory.scratch;
  EACH(i, SPANS - 1, GROUP) {
    const u32 node = i + 1;
    const u32 level = 31 - clz(node);
    tree[node] = bounds[(2 * node + 1) * (SPANS / 2 >> level) - SPANS];
    if (i > 0 && bounds[i] >> 32 == bounds[i + 1] >> 32) atomic_or(&summary->sample_has_ties, 1);
  }
  SYNC();
}

// A pair's span if `fine`, or else the first of the four spans around it. The tree has 8 levels.
SHARED u32 span_of(u64 pair, __local const u64* tree, bool fine) {
  u32 node = 1;
  UNROLLED(level, 6) node += node + (tree[node] <= pair);
  if (!fine) return 4 * node - SPANS;
  UNROLLED(level, 2) node += node + (tree[node] <= pair);
  return node - SPANS;
}

// The negative of the value that the key was made of, so it ascends with the key.
SHARED float value_of(u64 pair) {
  const u32 key = pair >> 32;
  return as_float(key >> 31 ? key & 0x7fffffffU : ~key);
}

// Only its ascending with the pair matters, so devices may round it differently. Spans are taken
// four at a time, which evens the buckets, unless there are ties: equal keys that share a span with
// others fall into one bucket.
SHARED u32 code_of(u64 pair, Memory memory, bool tied) {
  const u32 joined = tied ? 1 : 4;
  const u32 first = span_of(pair, memory.scratch, tied);
  const u64 low = memory.bounds[first];
  const u64 high = memory.bounds[first + joined];
  // Keys go as logarithms, which suits the tails and not the neighbourhood of zero.
  const float spread = value_of(high) - value_of(low);
  const bool by_value = value_of(low) <= 0 && value_of(high) >= 0 && spread > 0;
  const float offset = by_value ? value_of(pair) - value_of(low) : (float)(pair - low);
  const u32 codes_per_span = BUCKETS / SPANS << MARK_BITS;
  const float scale =
      native_divide((float)(joined * codes_per_span), by_value ? spread : (float)(high - low) + 1);
  return first * codes_per_span +
         min(convert_uint_sat(offset * scale), joined * codes_per_span - 1);
}
