// deal_genes: the first step of the ranking (spans.h). Orders each chunk by span, and plans the
// pieces.
//
// Work      A group per permutation.
// Reads     keys[permutation][gene]
// Writes    dealt[permutation][gene], as pairs tagged with their spans; plans[permutation];
//           counts_before[permutation][chunks + 1]
// Method    A sorted sample bounds the spans, which keeps them small whatever the distribution.
// Tunables  GROUP, SPANS and SHUFFLES change speed, never the result.

// The lower bounds of all spans but the first, level by level: a search of a sorted array, in steps
// of a power of two, would keep to one bank.
typedef struct {
  u32 keys[SPANS], genes[SPANS];
} Tree;

SHARED u32 node_of(u32 span) { return span == 0 ? 0 : (SPANS + span) >> (32 - clz(span & -span)); }

// Unless the sample has `tied` keys, keys alone part the spans.
SHARED u32 span_of(u32 key, u32 gene, __local Tree* tree, bool tied) {
  u32 offset = 4;  // of the node, in bytes, which spares a shift at each level
  UNROLLED(level, SPAN_LEVELS) {
    const u32 bound = *(__local const u32*)((__local const char*)tree->keys + offset);
    const bool after =
        tied ? upsample(bound, tree->genes[offset / 4]) <= upsample(key, gene) : bound <= key;
    offset = 2 * offset + (after ? 4 : 0);
  }
  return offset / 4 - SPANS;
}

// With one gene of the sample to a span, the spans' lengths would be exponential, and too many
// would not fit a piece.
#define SAMPLE (2 * SPANS)

// A bitonic network whose comparators all ascend.
SHARED void sort_sample(__local u64* sample) {
  ROLLED for (u32 merged = 2; merged <= SAMPLE; merged *= 2) {
    ROLLED for (u32 reach = merged / 2; reach > 0; reach /= 2) {
      EACH(i, SAMPLE / 2, GROUP) {
        const u32 low = i + (i & -reach);
        const u32 high = low ^ (reach == merged / 2 ? merged - 1 : reach);
        const u64 first = sample[low];
        const u64 second = sample[high];
        if (second < first) {
          sample[low] = second;
          sample[high] = first;
        }
      }
      SYNC();
    }
  }
}

// Takes a gene from each of SAMPLE equal parts of the list, at no regular step. Returns whether two
// of them have one key.
SHARED bool sample_bounds(__global const u32* keys, u32 genes, __local u64* sample,
                          __local Tree* tree, __local u32* tied) {
  EACH(i, SAMPLE, GROUP) {
    const u32 gene = ((u64)i * genes + mul_hi(i * i * 0x9e3779b9U, genes)) / SAMPLE;
    sample[i] = pair_of(keys[gene], gene, 0);
  }
  if (ITEM == 0) *tied = 0;
  SYNC();
  sort_sample(sample);
  EACH(span, SPANS, GROUP) {
    tree->keys[node_of(span)] = key_of(sample[2 * span]);
    tree->genes[node_of(span)] = gene_of(sample[2 * span]);
  }
  EACH(i, SAMPLE - 1, GROUP) if (key_of(sample[i]) == key_of(sample[i + 1])) atomic_or(tied, 1);
  SYNC();
  return *tied;
}

SHARED Span scale_span(u32 span, __local Tree* tree, u32 first_key, u32 last_key, u32 genes,
                       __local const u32* starts) {
  const u32 low = node_of(span);
  const u32 high = node_of((span + 1) % SPANS);
  const uint2 from = low == 0 ? (uint2)(first_key, 0) : (uint2)(tree->keys[low], tree->genes[low]);
  const uint2 to =
      high == 0 ? (uint2)(last_key, genes) : (uint2)(tree->keys[high], tree->genes[high]);
  const bool by_gene = from.x == to.x;
  const float spread = by_gene ? (float)(to.y - from.y) : value_of(to.x) - value_of(from.x);
  const u32 size = starts[span + 1] - starts[span];
  const Span scaled = {by_gene ? (float)from.y : value_of(from.x),
                       copysign(native_divide((float)size, spread), by_gene ? -1.0f : 1.0f),
                       starts[span], size - 1};
  return scaled;
}

// A piece exceeds CAPACITY only if it is one span, or the last of `pieces`, which takes what is
// left. Any that are not needed are empty.
SHARED void plan_pieces(__local const u32* starts, u32 pieces, __global Plan* plan) {
  for (u32 piece = 0, span = 0; piece < pieces; ++piece) {
    plan->first_spans[piece] = span;
    if (span == SPANS) continue;
    const u32 most = starts[span++] + CAPACITY;
    for (u32 step = PIECE_SPANS / 2; step > 0; step /= 2) {
      if (span + step <= SPANS && starts[span + step] <= most) span += step;
    }
  }
  plan->first_spans[pieces] = SPANS;
}

#define ITEM_SPANS ((SPANS + GROUP - 1) / GROUP)
#define EACH_OWN_SPAN(i, span) \
  UNROLLED(i, ITEM_SPANS)      \
  for (u32 span = ITEM * ITEM_SPANS + i, once = span < SPANS; once; once = 0)

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void deal_genes(
    u32 genes, u32 pieces, __global const u32* restrict keys, __global u64* restrict dealt,
    __global Plan* restrict plans, __global CountsBefore* restrict counts_before) {
  __local u64 staged[CAPACITY];  // before a chunk's genes, the sample
  __local Tree bounds;
  __local u32 counts[SPANS + 1];  // of a chunk's spans, and in the end the list's starts
  __local u16 starts[SPANS];      // in a chunk
  __local u32 partial_sums[SHUFFLES ? 32 : GROUP];
  __local u32 summary[3];

  // The offset is zero. PoCL 3.1 crashes on these fields at a constant address.
  __local Tree* tree = &bounds + (SHUFFLES ? 0 : get_group_id(1));
  const u64 column = get_group_id(0);
  keys += column * genes;
  dealt += column * genes;
  counts_before += column * (chunks_of(genes) + 1);
  __global Plan* plan = plans + column;

  EACH(span, SPANS + 1, GROUP) counts[span] = counts_before[0][span] = 0;
  if (ITEM < 2) summary[ITEM] = ITEM == 0 ? UINT_MAX : 0;
  const bool tied = sample_bounds(keys, genes, staged, tree, summary + 2);
  u32 first_key = UINT_MAX;
  u32 last_key = 0;
  u32 earlier[ITEM_SPANS];
  UNROLLED(i, ITEM_SPANS) earlier[i] = 0;

  for (u32 first = 0; first < genes; first += CAPACITY) {
    const u32 size = min(genes - first, (u32)CAPACITY);
    const bool busy = is_held(0, size);
    u32 key[ITEM_GENES], state[ITEM_GENES];  // a gene's turn in its span, tagged with the span
    if (busy) {
      __global const u32* own_keys = keys + first + held_number(0);
      OPAQUE(own_keys);
      // Past the end, an item repeats its first key, which counts for nothing.
      EACH_HELD(i) key[i] = own_keys[is_held(i, size) ? 32 * i : 0];
      EACH_HELD(i) {
        first_key = min(first_key, key[i]);
        last_key = max(last_key, key[i]);
      }
      if (tied) {
        EACH_HELD(i) state[i] = span_of(key[i], first + held_number(i), tree, true);
      } else {
        EACH_HELD(i) state[i] = span_of(key[i], 0, tree, false);
      }
      EACH_HELD(i) state[i] = tagged(atomic_add(&counts[state[i]], is_held(i, size)), state[i]);
    }
    SYNC();

    u32 own = 0;
    EACH_OWN_SPAN(i, span) own += counts[span];
    u32 start = count_before(own, partial_sums);
    ++counts_before;
    EACH_OWN_SPAN(i, span) {
      starts[span] = start;
      counts_before[0][span] = earlier[i] += start;
      start += counts[span];
      counts[span] = 0;
    }
    if (ITEM == 0) counts_before[0][SPANS] = first + size;
    SYNC();

    if (busy) {
      u32 slot[ITEM_GENES];
      EACH_HELD(i) slot[i] = starts[tag_of(state[i])] + index_of(state[i]);
      EACH_HELD(i) {
        const u64 pair = pair_of(key[i], first + held_number(i), tag_of(state[i]));
        if (is_held(i, size)) staged[slot[i]] = pair;
      }
    }
    SYNC();
    if (busy) {
      __global u64* own_pairs = dealt + first + held_number(0);
      OPAQUE(own_pairs);
      u64 pair[ITEM_GENES];
      EACH_HELD(i) pair[i] = staged[held_number(i)];
      EACH_HELD(i) if (is_held(i, size)) own_pairs[32 * i] = pair[i];
    }
  }

  atomic_min(&summary[0], first_key);
  atomic_max(&summary[1], last_key);
  EACH_OWN_SPAN(i, span) counts[span] = earlier[i];
  if (ITEM == 0) counts[SPANS] = genes;
  SYNC();
  EACH(span, SPANS, GROUP) {
    plan->spans[span] = scale_span(span, tree, summary[0], summary[1], genes, counts);
  }
  if (ITEM == GROUP - 1) {
    plan->first_key = summary[0];
    plan->last_key = summary[1];
    plan_pieces(counts, pieces, plan);
  }
}
