// rank_by_buckets: each gene's position in the list, and the weight at each position.
//
// Work      A group per permutation.
// Reads     keys[permutation][gene]
// Writes    positions[permutation][gene], times POSITION_SCALE, and unless the weights are fixed,
//           weights[permutation][position]. PADDING more genes follow, which stand after the last
//           and weigh nothing.
// Method    Genes are counted into small buckets (buckets.h), and each then counts the marks in its
//           bucket that precede its own. Only genes with equal marks compare their keys.
// Memory    Local memory ranks CAPACITY genes, at two bytes each. With SPLIT, the list is first
//           dealt into pieces of whole spans that fit, since scattering single genes in global
//           memory is far slower.
// Range     CAPACITY is at most 2^15, so a slot, a rank or a count within a piece fits 16 bits.
// Tunables  GROUP, BUCKETS, CAPACITY and SPLIT change speed, never the result.
// Matches   FixedSetScorer::rank() on the host, bit for bit.

#if PACK == 1
typedef uint Position;
#else
typedef ushort Position;
#endif

SHARED u32 pack_halves(u32 high, u32 low) { return high << 16 | low; }
SHARED u32 high_half(u32 word) { return word >> 16; }
SHARED u32 low_half(u32 word) { return word & 0xffffU; }

// bucket_counts[bucket]++, atomically. Atomics work on whole words, which two buckets share.
SHARED u32 count_into(__local u16* bucket_counts, u32 bucket) {
  const u32 shift = bucket % 2 * 16;
  return low_half(atomic_add((__local u32*)bucket_counts + bucket / 2, 1U << shift) >> shift);
}

SHARED void sizes_to_starts(Memory memory) {
  __local u16* counts = memory.bucket_counts;
  const uint2 part = own_part(BUCKETS, GROUP);
  u32 start = 0;
  for (u32 b = part.x; b < part.y; ++b) start += counts[b];
  double total;
  start = sum_before(start, (__local double*)memory.scratch, GROUP, &total);
  for (u32 b = part.x; b < part.y; ++b) {
    const u32 size = counts[b];
    counts[b] = start;
    start += size;
  }
  SYNC();
}

// Leaves the marks in the scratch, bucket by bucket, and in states[i] a gene's bucket and slot.
SHARED void fill_buckets(Source source, Memory memory, __global u32* states) {
  __local u16* marks = (__local u16*)memory.scratch;
  const bool sample_has_ties = memory.summary->sample_has_ties;
  EACH(i, BUCKETS / 2, GROUP)((__local u32*)memory.bucket_counts)[i] = 0;
  SYNC();
  EACH(i, source.count, GROUP) {
    const u32 code = code_of(pair_at(source, i), memory, sample_has_ties);
    states[i] = code;
    count_into(memory.bucket_counts, bucket_of(code));
  }
  SYNC();
  sizes_to_starts(memory);
  EACH(i, source.count, GROUP) {
    const u32 code = states[i];
    const u32 slot = count_into(memory.bucket_counts, bucket_of(code));
    marks[slot] = mark_of(code);
    states[i] = pack_halves(bucket_of(code), slot);
  }
  SYNC();
}

// Writes ranks[i], which holds the gene's state until then. An item keeps to its own genes there.
SHARED void rank_locally(Source source, Memory memory, __global u32* ranks, __global u16* tied) {
  fill_buckets(source, memory, ranks);
  __local const u16* marks = (__local const u16*)memory.scratch;
  __local const u16* ends = memory.bucket_counts;
  u32 first_tied = UINT_MAX;
  u32 last_tied = 0;
  EACH(i, source.count, GROUP) {
    const u32 bucket = high_half(ranks[i]);
    const u32 slot = low_half(ranks[i]);
    const u32 mark = marks[slot];
    const u32 begin = bucket > 0 ? ends[bucket - 1] : 0;
    const u32 end = ends[bucket];
    u32 rank = begin;
    u32 after_equal = begin;
    // The sign of a difference is a comparison that can be added in the same instruction.
#pragma unroll 2
    for (u32 j = begin; j < end; ++j) {
      rank += (marks[j] - mark) >> 31;
      after_equal += (marks[j] - mark - 1) >> 31;
    }
    if (after_equal - rank > 1) {
      // Genes with one mark share the ranks from `rank` on, and list themselves there.
      u32 place = rank;
      for (u32 j = begin; j < slot; ++j) place += marks[j] == mark;
      tied[place] = i;
      rank = pack_halves(after_equal, rank);
      first_tied = min(first_tied, i);
      last_tied = i;
    }
    ranks[i] = rank;
  }
  SYNC();
  for (u32 i = first_tied; i <= last_tied; i += GROUP) {
    const u32 state = ranks[i];
    const u64 pair = pair_at(source, i);
    u32 rank = low_half(state);
    for (u32 j = rank; j < high_half(state); ++j) rank += pair_at(source, tied[j]) < pair;
    ranks[i] = rank;
  }
}

// What weight_of_key() needs besides a key.
typedef struct {
  double largest, exponent, full;
} Weighting;

SHARED u32 weigh(u32 key, Weighting by) {
  return weight_of_key(key, by.largest, by.exponent, by.full);
}

// Writes weights[ranks[i]]. The keys are put in order in local memory, as many at a time as fit, so
// that global memory is written in order.
SHARED void write_weights(Source source, Memory memory, __global const u32* ranks,
                          Weighting weighting, __global u32* weights) {
  __local u32* sorted = (__local u32*)memory.scratch;
  const u32 window = SCRATCH_BYTES / 4;
  UNROLLED(turn, (CAPACITY + SCRATCH_BYTES / 4 - 1) / (SCRATCH_BYTES / 4)) {
    const u32 first = min(turn * window, source.count);
    EACH(i, source.count, GROUP) {
      const u32 place = ranks[i] - first;
      const u32 key = pair_at(source, i) >> 32;
      if (place < window) sorted[place] = key;
    }
    SYNC();
    EACH(i, min(source.count - first, window), GROUP)
    weights[first + i] = weigh(sorted[i], weighting);
    SYNC();
  }
}

// Deals the pairs into pieces, which start at starts[piece]; slots[gene] says where each went. A
// piece exceeds CAPACITY only if it is one span.
SHARED void split_list(Source list, Memory memory, __local u32* starts, __global u64* pairs,
                       __global u32* slots) {
  __local u32* sizes = (__local u32*)memory.bucket_counts;
  __local u32* piece_of_span = sizes + SPANS;
  __local u32* next_slots = piece_of_span + SPANS;
  EACH(span, SPANS, GROUP) sizes[span] = 0;
  SYNC();
  EACH(gene, list.count, GROUP) {
    const u32 span = span_of(pair_at(list, gene), memory.scratch, true);
    slots[gene] = span;
    atomic_inc(&sizes[span]);
  }
  SYNC();
  if (ITEM == 0) {
    u32 piece = 0;
    u32 end = starts[0] = next_slots[0] = 0;
    for (u32 span = 0; span < SPANS; end += sizes[span++]) {
      if (end > starts[piece] && sizes[span] > 0 && end + sizes[span] - starts[piece] > CAPACITY) {
        ++piece;
        starts[piece] = next_slots[piece] = end;
      }
      piece_of_span[span] = piece;
    }
    starts[piece + 1] = end;
  }
  SYNC();
  EACH(gene, list.count, GROUP) {
    const u32 slot = atomic_inc(&next_slots[piece_of_span[slots[gene]]]);
    slots[gene] = slot;
    pairs[slot] = pair_at(list, gene);
  }
  SYNC();
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void rank_by_buckets(
    u32 genes, __global const u32* restrict keys, double exponent, double full_weight,
    __global u32* restrict ranks, __global u16* restrict tied, __global u64* restrict pairs,
    __global u32* restrict slots, __global Position* restrict positions,
    __global u32* restrict weights) {
  __local u64 bounds[SPANS + 1];
  __local Summary summary[1];
  __local u16 bucket_counts[BUCKETS] __attribute__((aligned(4)));
  __local u64 scratch[SCRATCH_BYTES / 8];
  __local u32 starts[SPLIT ? SPANS + 1 : 1];
  const Memory memory = {bounds, summary, bucket_counts, scratch};
  const u64 column = get_group_id(0);
  const Source list = {keys + column * genes, 0, false, genes};
  ranks += column * genes;
  tied += column * genes;
  positions += column * (genes + PADDING);
  if (!FIXED_WEIGHTS) weights += column * (genes + PADDING);

  EACH(i, PADDING, GROUP) {
    positions[genes + i] = (genes + i) * POSITION_SCALE;
    if (!FIXED_WEIGHTS) weights[genes + i] = 0;
  }
  sample_bounds(list, genes, memory);
  const Weighting weighting = {largest_magnitude(summary->first_key, summary->last_key), exponent,
                               full_weight};
#if SPLIT
  pairs += column * genes;
  slots += column * genes;
  split_list(list, memory, starts, pairs, slots);
  for (u32 piece = 0; starts[piece] < genes; ++piece) {
    const u32 start = starts[piece];
    const u32 count = starts[piece + 1] - start;
    const bool fits = count <= CAPACITY;
    // Every item must reach the barriers in here, so a piece that does not fit counts as empty.
    const Source fitting = {0, pairs + start, true, fits ? count : 0};
    sample_bounds(fitting, genes, memory);
    rank_locally(fitting, memory, ranks + start, tied + start);
    if (!FIXED_WEIGHTS) write_weights(fitting, memory, ranks + start, weighting, weights + start);
    EACH(i, count, GROUP) {
      // A span that is too long is rare, and simply counted through.
      u32 rank = fits ? ranks[start + i] : 0;
      for (u32 j = fitting.count; j < count; ++j) rank += pairs[start + j] < pairs[start + i];
      if (!FIXED_WEIGHTS && !fits) weights[start + rank] = weigh(pairs[start + i] >> 32, weighting);
      ranks[start + i] = start + rank;
    }
    SYNC();
  }
  EACH(gene, genes, GROUP) positions[gene] = ranks[slots[gene]] * POSITION_SCALE;
#else
  rank_locally(list, memory, ranks, tied);
  EACH(gene, genes, GROUP) positions[gene] = ranks[gene] * POSITION_SCALE;
  if (!FIXED_WEIGHTS) write_weights(list, memory, ranks, weighting, weights);
#endif
}
