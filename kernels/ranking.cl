// rank_pieces and place_genes: the rest of the ranking (spans.h). They give each gene's position in
// the list, and the weight at each position.
//
// Work      rank_pieces: a group per piece. place_genes: a group per chunk.
// Reads     what deal_genes writes
// Writes    ranked[permutation][gene], in the order of `dealt`: the position, tagged with the
// gene's
//           place in its chunk. Then positions[permutation][gene], times POSITION_SCALE, and unless
//           the weights are fixed, weights[permutation][position]. PADDING more genes follow, which
//           stand after the last and weigh nothing.
// Method    A piece's genes are counted into as many buckets, and each then counts those in its
//           bucket that precede it.
// Tunables  GROUP, SPANS and SHUFFLES change speed, never the result.
// Matches   FixedSetScorer::rank() on the host, bit for bit.

typedef struct {
  __global const CountsBefore* counts_before;
  u32 chunks;
  u32 first_span, end_span;
} Piece;

// The genes of a piece are a run in each chunk. They are numbered run after run.
typedef struct {
  u32 begin, end;
  u32 shift;  // from a gene's number to its place in `dealt`
} Run;

SHARED Run run_of(Piece piece, u32 chunk) {
  __global const u32* before = piece.counts_before[chunk];
  __global const u32* through = piece.counts_before[chunk + 1];
  const Run run = {before[piece.end_span] - before[piece.first_span],
                   through[piece.end_span] - through[piece.first_span],
                   chunk * CAPACITY + through[piece.first_span] - before[piece.end_span]};
  return run;
}

// Fills places[number], with a team of items for each run.
SHARED void list_places(Piece piece, __local u32* places) {
  const u32 team_bits = 31 - clz(max((u32)GROUP >> (32 - clz(piece.chunks - 1)), 1U));
  const u32 team = 1 << team_bits;
  ROLLED for (u32 chunk = ITEM >> team_bits; chunk < piece.chunks; chunk += GROUP) {
    const Run run = run_of(piece, chunk);
    ROLLED for (u32 number = run.begin + ITEM % team; number < run.end; number += team) {
      places[number] = number + run.shift;
    }
  }
}

// What weight_of_key() needs besides a key.
typedef struct {
  double largest, exponent, full;
} Weighting;

SHARED Weighting weighting_of(__global const Plan* plan, double exponent, double full) {
  const Weighting weighting = {largest_magnitude(plan->first_key, plan->last_key),
                               LINEAR_WEIGHTS ? 1 : exponent, full};
  return weighting;
}

SHARED u32 weigh(u64 pair, Weighting by) {
  return weight_of_key(key_of(pair), by.largest, by.exponent, by.full);
}

// A piece that does not fit local memory is rare, and simply counted through.
SHARED void count_through(__global const u64* dealt, Piece piece, u32 start, u32 count,
                          Weighting weighting, __global u32* ranked, __global u32* weights) {
  u32 own_chunk = 0;
  EACH(number, count, GROUP) {
    while (run_of(piece, own_chunk).end <= number) ++own_chunk;
    const u32 place = number + run_of(piece, own_chunk).shift;
    const u64 own = dealt[place];
    u32 position = start;
    ROLLED for (u32 chunk = 0; chunk < piece.chunks; ++chunk) {
      const Run run = run_of(piece, chunk);
#pragma unroll 8
      for (u32 other = run.begin; other < run.end; ++other)
        position += dealt[other + run.shift] < own;
    }
    ranked[place] = tagged(position, gene_of(own) % CAPACITY);
    if (!FIXED_WEIGHTS) weights[position] = weigh(own, weighting);
  }
}

SHARED void sizes_to_starts(__local uint4* buckets, __local u32* partial_sums) {
  u32 sizes[ITEM_GENES], starts[ITEM_GENES];
  UNROLLED(i, ITEM_GENES / 4) vstore4(buckets[ITEM * (ITEM_GENES / 4) + i], i, sizes);
  u32 own = 0;
  EACH_HELD(i) own += sizes[i];
  u32 start = count_before(own, partial_sums);
  EACH_HELD(i) {
    starts[i] = start;
    start += sizes[i];
  }
  UNROLLED(i, ITEM_GENES / 4) buckets[ITEM * (ITEM_GENES / 4) + i] = vload4(i, starts);
  if (ITEM == GROUP - 1) buckets[CAPACITY / 4] = start;
}

SHARED u32 plus_one_if_less(u32 count, u64 a, u64 b) {
#if SHUFFLES  // an instruction less than NVIDIA's compiler takes
  asm("{.reg .pred p; setp.lt.u64 p, %1, %2; @p add.u32 %0, %0, 1;}"
      : "+r"(count)
      : "l"(a), "l"(b));
  return count;
#else
  return count + (a < b);
#endif
}

// Most buckets hold no more. So many pairs are compared without a loop, since those that follow a
// bucket are greater and count for nothing.
#define SMALL_BUCKET 4

// `pairs` are in the order of their buckets, and tagged with them.
SHARED u32 rank_of(u64 own, __local const u64* pairs, __local const u32* starts) {
  const u32 begin = starts[tag_of(own)];
  const u32 end = starts[tag_of(own) + 1];
  u32 rank = begin;
  UNROLLED(i, SMALL_BUCKET) rank = plus_one_if_less(rank, pairs[begin + i], own);
  ROLLED for (u32 other = begin + SMALL_BUCKET; other < end; other += 2) {
    UNROLLED(i, 2) rank = plus_one_if_less(rank, pairs[other + i], own);
  }
  return rank;
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void rank_pieces(
    u32 genes, __global const u64* restrict dealt, __global const Plan* restrict plans,
    __global const CountsBefore* restrict counts_before, double exponent, double full_weight,
    __global u32* restrict ranked, __global u32* restrict weights) {
  __local u64 pairs[CAPACITY + SMALL_BUCKET];  // by slot; before that, the places
  __local uint4 buckets[CAPACITY / 4 + 1];  // their sizes, their starts, and then results by slot
  __local Span spans[PIECE_SPANS];
  __local u32 partial_sums[SHUFFLES ? 32 : GROUP];
  __local u32* places = (__local u32*)pairs;
  __local u32* words = (__local u32*)buckets;
  const u64 column = get_group_id(1);
  __global const Plan* plan = plans + column;
  const Piece piece = {counts_before + column * (chunks_of(genes) + 1), chunks_of(genes),
                       plan->first_spans[get_group_id(0)], plan->first_spans[get_group_id(0) + 1]};
  const u32 span_count = piece.end_span - piece.first_span;
  if (span_count == 0) return;
  const u32 start = piece.counts_before[piece.chunks][piece.first_span];
  const u32 count = piece.counts_before[piece.chunks][piece.end_span] - start;
  dealt += column * genes;
  ranked += column * genes;
  if (!FIXED_WEIGHTS) weights += column * ROOM_FOR(genes);

  if (count > CAPACITY || span_count > PIECE_SPANS) {
    count_through(dealt, piece, start, count, weighting_of(plan, exponent, full_weight), ranked,
                  weights);
    return;
  }
  ROLLED EACH(i, span_count, GROUP) {
    Span span = plan->spans[piece.first_span + i];
    span.start -= start;
    spans[i] = span;
  }
  list_places(piece, places);
  UNROLLED(i, ITEM_GENES / 4) buckets[i * GROUP + ITEM] = 0;
  SYNC();

  // A gene is in a *slot* once it is in its bucket. Numbers and slots past the end stand for the
  // last, and count for nothing.
  const bool busy = is_held(0, count);
  u64 held[ITEM_GENES];
  u32 state[ITEM_GENES];  // a gene's place, tagged with its turn in its bucket and then its slot
  if (busy) {
    OPAQUE(dealt);
    EACH_HELD(i) state[i] = places[min(held_number(i), count - 1)];
    EACH_HELD(i) held[i] = dealt[state[i]];
    EACH_HELD(i) {
      const u32 span = tag_of(held[i]);
      const u32 bucket = bucket_of(spans[span - piece.first_span], held[i]);
      held[i] = pair_of(key_of(held[i]), gene_of(held[i]), bucket);
      state[i] = tagged(state[i], atomic_add(&words[bucket], is_held(i, count)));
    }
  }
  SYNC();
  sizes_to_starts(buckets, partial_sums);
  if (ITEM < SMALL_BUCKET) pairs[count + ITEM] = ULONG_MAX;
  SYNC();
  if (busy) {
    EACH_HELD(i) state[i] += words[tag_of(held[i])];
    EACH_HELD(i) if (is_held(i, count)) pairs[tag_of(state[i])] = held[i];
  }
  SYNC();

  u32 result[ITEM_GENES];
  if (busy) {
    const Weighting weighting = weighting_of(plan, exponent, full_weight);
    if (!FIXED_WEIGHTS) weights += start;
    OPAQUE(weights);
    EACH_HELD(i) {
      const u64 own = pairs[min(held_number(i), count - 1)];
      const u32 rank = rank_of(own, pairs, words);
      result[i] = tagged(start + rank, gene_of(own) % CAPACITY);
      if (!FIXED_WEIGHTS && LINEAR_WEIGHTS && is_held(i, count))
        weights[rank] = weigh(own, weighting);
    }
    // Any other power is too much code to repeat.
    ROLLED for (u32 i = 0; !FIXED_WEIGHTS && !LINEAR_WEIGHTS && i < ITEM_GENES; ++i) {
      if (!is_held(i, count)) break;
      const u64 own = pairs[held_number(i)];
      weights[rank_of(own, pairs, words)] = weigh(own, weighting);
    }
  }
  SYNC();
  if (busy) EACH_HELD(i) words[held_number(i)] = result[i];
  SYNC();
  if (busy) {
    OPAQUE(ranked);
    EACH_HELD(i) result[i] = words[tag_of(state[i])];
    EACH_HELD(i) if (is_held(i, count)) ranked[index_of(state[i])] = result[i];
  }
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void place_genes(
    u32 genes, __global const u32* restrict ranked, __global Position* restrict positions,
    __global u32* restrict weights) {
  __local Position placed[CAPACITY];
  const u64 column = get_group_id(1);
  const u32 first = get_group_id(0) * CAPACITY;
  const u32 size = min(genes - first, (u32)CAPACITY);
  ranked += column * genes + first + held_number(0);
  positions += column * POSITIONS(genes);
  u32 held[ITEM_GENES];
  EACH_HELD(i) if (is_held(i, size)) held[i] = ranked[32 * i];
  EACH_HELD(i) if (is_held(i, size)) placed[tag_of(held[i])] = index_of(held[i]) * POSITION_SCALE;
  SYNC();
  EACH_HELD(i) {
    if (is_held(i, size)) (positions + first + held_number(0))[32 * i] = placed[held_number(i)];
    if (MIRRORED && is_held(i, size))
      positions[genes + PADDING + first + held_number(i)] =
          (genes - 1) * POSITION_SCALE - placed[held_number(i)];
  }
  ROLLED EACH(i, first == 0 ? PADDING : 0, GROUP) {
    positions[genes + i] = (genes + i) * POSITION_SCALE;
    if (!FIXED_WEIGHTS) weights[column * ROOM_FOR(genes) + genes + i] = 0;
  }
}
