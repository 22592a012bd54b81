// rank_by_buckets: each gene's position in the list, and the weight at each position.
//
// Work      A group per permutation.
// Reads     keys[permutation][gene]
// Writes    positions[permutation][gene], weights[permutation][position]. Positions are times
//           SPACING. PADDING more genes follow, which stand after the last and weigh nothing.
// Method    A sorted sample of (key, gene) pairs bounds spans, each cut evenly into buckets. That
//           keeps buckets small whatever the distribution. Genes are counted into buckets, and each
//           then counts those in its bucket that precede it. A mark of its place within the bucket
//           settles most comparisons without reading a key.
// Memory    Local memory ranks CAPACITY genes. With SPLIT, the list is first dealt into pieces of
//           whole spans that fit, since scattering single genes in global memory is far slower.
// Tunables  GROUP, CAPACITY and SPLIT change speed, never the result.
// Matches   LabelScorer::rank() on the host, bit for bit.

#define SAMPLE 256
#define BUCKETS 4096
#define MARK_BITS 15
#define INDEX_BITS 16

#if PACK == 2
typedef ushort Index;
#else
typedef uint Index;
#endif

// Either every gene's key, or the pairs of one piece.
typedef struct {
  __global const u32* keys;
  __global const u64* pairs;
  bool paired;
  u32 count;
} Source;

typedef struct {
  __local u64* bounds;
  __local u32* summary;  // the first key, the last, and whether sampled keys are tied
  __local u16* ends;
  __local u64* room;  // for the sample, its tree, partial sums, and then the entries
} Memory;

SHARED u64 pair_at(Source source, u32 i) {
  return source.paired ? source.pairs[i] : (u64)source.keys[i] << 32 | i;
}

// Fills the bounds and the summary, and leaves in the room a tree of the inner bounds, level by
// level: a search in steps of a power of two would keep to one bank.
SHARED void sample_bounds(Source source, u32 genes, Memory memory) {
  __local u64* room = memory.room;
  __local u64* bounds = memory.bounds;
  EACH(i, SAMPLE, GROUP) room[i] = pair_at(source, (u64)i * source.count / SAMPLE);
  EACH(i, 3, GROUP) memory.summary[i] = i == 0 ? UINT_MAX : 0;
  SYNC();
  uint2 extremes = (uint2)(UINT_MAX, 0);
  EACH(i, source.count, GROUP) {
    const u32 key = pair_at(source, i) >> 32;
    extremes = (uint2)(min(extremes.x, key), max(extremes.y, key));
  }
  atomic_min(&memory.summary[0], extremes.x);
  atomic_max(&memory.summary[1], extremes.y);
  EACH(i, SAMPLE, GROUP) {
    // With few genes the sample repeats, and the index tells the copies apart.
    const u64 own = room[i];
    u32 before = 0;
#pragma unroll 16
    for (u32 j = 0; j < SAMPLE; ++j) before += room[j] < own;
    for (u32 j = i; j > 0 && room[j - 1] == own; --j) ++before;
    bounds[before] = own;
  }
  SYNC();
  if (ITEM == 0) {
    bounds[0] = (u64)memory.summary[0] << 32;
    bounds[SAMPLE] = (u64)memory.summary[1] << 32 | genes;
  }
  EACH(i, SAMPLE - 1, GROUP) {
    const u32 level = 31 - clz(i + 1);
    room[i + 1] = bounds[(2 * (i + 1) + 1) * (SAMPLE / 2 >> level) - SAMPLE];
    if (i > 0 && bounds[i] >> 32 == bounds[i + 1] >> 32) atomic_or(&memory.summary[2], 1);
  }
  SYNC();
}

// The lower bound of a pair's span, which reaches over 1 of the sample if `fine`, or else over 4.
SHARED u32 span_of(u64 pair, __local const u64* tree, bool fine) {
  u32 node = 1;
  UNROLLED(level, 6) node += node + (tree[node] <= pair);
  if (!fine) return 4 * node - SAMPLE;
  UNROLLED(level, 2) node += node + (tree[node] <= pair);
  return node - SAMPLE;
}

// Ascends with the key.
SHARED float value_of(u64 pair) {
  const u32 key = pair >> 32;
  return as_float(key >> 31 ? key & 0x7fffffffU : ~key);
}

// bucket << MARK_BITS | mark. Only its being monotone matters, so devices may round it differently.
// Wide spans are more even, but equal keys that share a span with others fall into one bucket.
SHARED u32 code_of(u64 pair, Memory memory, bool tied) {
  const u32 reach = tied ? 1 : 4;
  const u32 first = span_of(pair, memory.room, tied);
  const u64 low = memory.bounds[first];
  const u64 high = memory.bounds[first + reach];
  // Keys go as logarithms, which suits the tails and not the neighbourhood of zero.
  const float spread = value_of(high) - value_of(low);
  const bool by_value = value_of(low) <= 0 && value_of(high) >= 0 && spread > 0;
  const float offset = by_value ? value_of(pair) - value_of(low) : (float)(pair - low);
  const u32 each = BUCKETS / SAMPLE << MARK_BITS;
  const float scale =
      native_divide((float)(reach * each), by_value ? spread : (float)(high - low) + 1);
  return first * each + min(convert_uint_sat(offset * scale), reach * each - 1);
}

SHARED u32 entry_of(u32 code, u32 i) { return code % (1U << MARK_BITS) << INDEX_BITS | i; }

// Two buckets share a word.
SHARED u32 next_slot(__local u16* ends, u32 code) {
  const u32 bucket = code >> MARK_BITS;
  return atomic_add((__local u32*)ends + bucket / 2, 1U << bucket % 2 * 16) >> bucket % 2 * 16 &
         0xffffU;
}

// Writes ranks[i], by way of each one's code there, and leaves the keys in the room, in order.
SHARED void rank_locally(Source source, Memory memory, __global u32* ranks) {
  __local u16* ends = memory.ends;
  __local u32* entries = (__local u32*)memory.room;
  const bool tied = memory.summary[2];
  EACH(i, BUCKETS / 2, GROUP)((__local u32*)ends)[i] = 0;
  SYNC();
  EACH(i, source.count, GROUP) {
    const u32 code = code_of(pair_at(source, i), memory, tied);
    ranks[i] = code;
    next_slot(ends, code);
  }
  SYNC();
  const uint2 part = own_part(BUCKETS, GROUP);
  u32 start = 0;
  for (u32 b = part.x; b < part.y; ++b) start += ends[b];
  double total;
  start = sum_before(start, (__local double*)memory.room, GROUP, &total);
  for (u32 b = part.x; b < part.y; ++b) {
    const u32 size = ends[b];
    ends[b] = start;
    start += size;
  }
  SYNC();
  EACH(i, source.count, GROUP) {
    const u32 code = ranks[i];
    entries[next_slot(ends, code)] = entry_of(code, i);
  }
  SYNC();

  EACH(i, source.count, GROUP) {
    const u32 code = ranks[i];
    const u32 least_alike = entry_of(code, 0);
    const u32 bucket = code >> MARK_BITS;
    const u32 begin = bucket > 0 ? ends[bucket - 1] : 0;
    const u32 end = ends[bucket];
    u32 rank = begin;
    u32 after_alike = begin;
#pragma unroll 2
    for (u32 j = begin; j < end; ++j) {
      rank += (entries[j] - least_alike) >> 31;
      after_alike += (entries[j] - least_alike - (1U << INDEX_BITS)) >> 31;
    }
    if (after_alike - rank > 1) {
      const u64 pair = pair_at(source, i);
      rank = begin;
      for (u32 j = begin; j < end; ++j)
        rank += pair_at(source, entries[j] % (1U << INDEX_BITS)) < pair;
    }
    ranks[i] = rank;
  }
  SYNC();
  EACH(i, source.count, GROUP) entries[ranks[i]] = pair_at(source, i) >> 32;
  SYNC();
}

// Deals the pairs into pieces, which start at starts[piece]; slots[gene] says where each went. A
// piece exceeds CAPACITY only if it is one span.
SHARED void split_list(Source list, Memory memory, __local u32* starts, __global u64* pairs,
                       __global u32* slots) {
  __local u32* sizes = (__local u32*)memory.ends;
  __local u32* pieces = sizes + SAMPLE;
  __local u32* next = pieces + SAMPLE;
  EACH(span, SAMPLE, GROUP) sizes[span] = 0;
  SYNC();
  EACH(gene, list.count, GROUP) {
    const u32 span = span_of(pair_at(list, gene), memory.room, true);
    slots[gene] = span;
    atomic_inc(&sizes[span]);
  }
  SYNC();
  if (ITEM == 0) {
    u32 piece = 0;
    u32 end = starts[0] = next[0] = 0;
    for (u32 span = 0; span < SAMPLE; end += sizes[span++]) {
      if (end > starts[piece] && sizes[span] > 0 && end + sizes[span] - starts[piece] > CAPACITY) {
        ++piece;
        starts[piece] = next[piece] = end;
      }
      pieces[span] = piece;
    }
    starts[piece + 1] = end;
  }
  SYNC();
  EACH(gene, list.count, GROUP) {
    const u32 slot = atomic_inc(&next[pieces[slots[gene]]]);
    slots[gene] = slot;
    pairs[slot] = pair_at(list, gene);
  }
  SYNC();
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void rank_by_buckets(
    u32 genes, __global const u32* restrict keys, double exponent, double full_weight,
    __global u32* restrict ranks, __global u64* restrict pairs, __global u32* restrict slots,
    __global Index* restrict positions, __global u32* restrict weights) {
  __local u64 bounds[SAMPLE + 1];
  __local u32 summary[3];
  __local u16 ends[BUCKETS] __attribute__((aligned(4)));
  __local u64 room[ROOM_BYTES / 8];
  __local u32 starts[SPLIT ? SAMPLE + 1 : 1];
  const Memory memory = {bounds, summary, ends, room};
  __local const u32* sorted = (__local const u32*)room;
  const u64 column = get_group_id(0);
  const Source list = {keys + column * genes, 0, false, genes};
  ranks += column * genes;
  positions += column * (genes + PADDING);
  weights += column * (genes + PADDING);

  EACH(i, PADDING, GROUP) {
    positions[genes + i] = (genes + i) * SPACING;
    weights[genes + i] = 0;
  }
  sample_bounds(list, genes, memory);
  const double largest = largest_magnitude(summary[0], summary[1]);
#if SPLIT
  pairs += column * genes;
  slots += column * genes;
  split_list(list, memory, starts, pairs, slots);
  for (u32 piece = 0; starts[piece] < genes; ++piece) {
    const u32 start = starts[piece];
    const u32 count = starts[piece + 1] - start;
    const Source fitting = {0, pairs + start, true, count <= CAPACITY ? count : 0};
    sample_bounds(fitting, genes, memory);
    rank_locally(fitting, memory, ranks + start);
    EACH(i, count, GROUP) {
      // A span that is too long is rare, and simply counted through.
      u32 rank = 0;
      for (u32 j = fitting.count; j < count; ++j) rank += pairs[start + j] < pairs[start + i];
      const bool fits = fitting.count > 0;
      const u32 key = fits ? sorted[i] : pairs[start + i] >> 32;
      weights[start + (fits ? i : rank)] = weight_of_key(key, largest, exponent, full_weight);
      ranks[start + i] = start + (fits ? ranks[start + i] : rank);
    }
    SYNC();
  }
  EACH(gene, genes, GROUP) positions[gene] = ranks[slots[gene]] * SPACING;
#else
  rank_locally(list, memory, ranks);
  EACH(i, genes, GROUP) {
    positions[i] = ranks[i] * SPACING;
    weights[i] = weight_of_key(sorted[i], largest, exponent, full_weight);
  }
#endif
}
