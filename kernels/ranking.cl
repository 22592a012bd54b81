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
// Tunables  GROUP, PARTS and SPILL change speed, never the result.
// Matches   rank_genes() and weight_of_key(), bit for bit.

#define SAMPLE 256
#define BUCKETS (SAMPLE * PARTS)
#define MARK_BITS (31 - GENE_BITS)

SHARED u64 pair_of(__global const u32* keys, u32 gene) { return (u64)keys[gene] << 32 | gene; }

// Ascends with the key.
SHARED float value_of(u64 pair) {
  const u32 key = pair >> 32;
  return as_float(key >> 31 ? key & 0x7fffffffU : ~key);
}

// bucket << MARK_BITS | mark. Only its being monotone matters, so devices may round it differently.
// `tree` holds the inner bounds level by level, as steps of a power of two would share one bank.
// A span reaches over 4 of the sample, which evens the spans out; but over 1 if keys are `tied`,
// since equal keys that share a span with others fall into one bucket.
SHARED u32 code_of(u64 pair, __local const u64* bounds, __local const u64* tree, bool tied) {
  u32 node = 1;
  UNROLLED(level, 6) node += node + (tree[node] <= pair);
  if (tied) {
    UNROLLED(level, 2) node += node + (tree[node] <= pair);
  }
  const u32 reach = tied ? 1 : 4;
  const u32 first = node * reach - SAMPLE;
  const u64 low = bounds[first];
  const u64 high = bounds[first + reach];
  // Keys go as logarithms, which suits the tails and not the neighbourhood of zero.
  const float spread = value_of(high) - value_of(low);
  const bool by_value = value_of(low) <= 0 && value_of(high) >= 0 && spread > 0;
  const float offset = by_value ? value_of(pair) - value_of(low) : (float)(pair - low);
  const u32 steps = reach * (PARTS << MARK_BITS);
  const float scale = native_divide((float)steps, by_value ? spread : (float)(high - low) + 1);
  return first * (PARTS << MARK_BITS) + min(convert_uint_sat(offset * scale), steps - 1);
}

SHARED u32 entry_of(u32 code, u32 gene) { return code % (1U << MARK_BITS) << GENE_BITS | gene; }

// Where 16 bits can count the genes, two buckets share a word.
#if PACK == 2
typedef ushort Index;
#define NEXT_SLOT(bucket)                                                                        \
  (atomic_add((__local u32*)ends + (bucket) / 2, 1U << (bucket) % 2 * 16) >> (bucket) % 2 * 16 & \
   0xffffU)
#else
typedef uint Index;
#define NEXT_SLOT(bucket) atomic_inc(ends + (bucket))
#endif

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void rank_by_buckets(
    u32 genes, __global const u32* restrict keys, double exponent, double full_weight,
    __global u32* restrict codes, __global u32* restrict spill, __global Index* restrict positions,
    __global u32* restrict weights) {
  __local u64 bounds[SAMPLE + 1];
  __local Index ends[BUCKETS] __attribute__((aligned(4)));
  __local u32 first_key, last_key, tied;
  // Holds the sample, its tree, partial sums, and then the entries unless they spill.
  __local u64 room[ROOM_BYTES / 8];
  const u64 column = get_group_id(0);
#if SPILL
  __global u32* entries = spill + column * genes;
#else
  __local u32* entries = (__local u32*)room;
#endif
  keys += column * genes;
  codes += column * genes;
  positions += column * (genes + PADDING);
  weights += column * (genes + PADDING);

  EACH(i, SAMPLE, GROUP) room[i] = pair_of(keys, (u64)i * genes / SAMPLE);
  EACH(i, BUCKETS, GROUP) ends[i] = 0;
  EACH(i, PADDING, GROUP) {
    positions[genes + i] = (genes + i) * SPACING;
    weights[genes + i] = 0;
  }
  if (ITEM == 0) {
    first_key = UINT_MAX;
    last_key = tied = 0;
  }
  SYNC();
  uint2 extremes = (uint2)(UINT_MAX, 0);
  EACH(gene, genes, GROUP)
  extremes = (uint2)(min(extremes.x, keys[gene]), max(extremes.y, keys[gene]));
  atomic_min(&first_key, extremes.x);
  atomic_max(&last_key, extremes.y);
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
    bounds[0] = (u64)first_key << 32;
    bounds[SAMPLE] = (u64)last_key << 32 | genes;
  }
  EACH(i, SAMPLE - 1, GROUP) {
    const u32 level = 31 - clz(i + 1);
    room[i + 1] = bounds[(2 * (i + 1) + 1) * (SAMPLE / 2 >> level) - SAMPLE];
    if (i > 0 && bounds[i] >> 32 == bounds[i + 1] >> 32) atomic_or(&tied, 1);
  }
  SYNC();

  EACH(gene, genes, GROUP) {
    const u32 code = code_of(pair_of(keys, gene), bounds, room, tied);
    codes[gene] = code;
    (void)NEXT_SLOT(code >> MARK_BITS);
  }
  SYNC();
  const uint2 part = own_part(BUCKETS, GROUP);
  u32 start = 0;
  for (u32 b = part.x; b < part.y; ++b) start += ends[b];
  double total;
  start = sum_before(start, (__local double*)room, GROUP, &total);
  for (u32 b = part.x; b < part.y; ++b) {
    const u32 size = ends[b];
    ends[b] = start;
    start += size;
  }
  SYNC();
  EACH(gene, genes, GROUP) {
    const u32 code = codes[gene];
    entries[NEXT_SLOT(code >> MARK_BITS)] = entry_of(code, gene);
  }
  SYNC();

  const double largest = largest_magnitude(first_key, last_key);
  EACH(gene, genes, GROUP) {
    const u32 code = codes[gene];

    const u32 least_alike = entry_of(code, 0);
    const u32 bucket = code >> MARK_BITS;
    const u32 begin = bucket > 0 ? ends[bucket - 1] : 0;
    const u32 end = ends[bucket];
    u32 position = begin;
    u32 after_alike = begin;
#pragma unroll 2
    for (u32 i = begin; i < end; ++i) {
      position += (entries[i] - least_alike) >> 31;
      after_alike += (entries[i] - least_alike - (1U << GENE_BITS)) >> 31;
    }
    if (after_alike - position > 1) {
      const u64 pair = pair_of(keys, gene);
      position = begin;
      for (u32 i = begin; i < end; ++i)
        position += pair_of(keys, entries[i] % (1U << GENE_BITS)) < pair;
    }
    positions[gene] = position * SPACING;
    if (SPILL) weights[position] = weight_of_key(keys[gene], largest, exponent, full_weight);
  }
  if (SPILL) return;

  // Scattering costs far less in local memory.
  SYNC();
  EACH(gene, genes, GROUP) entries[positions[gene] / SPACING] = keys[gene];
  SYNC();
  EACH(i, genes, GROUP) weights[i] = weight_of_key(entries[i], largest, exponent, full_weight);
}
