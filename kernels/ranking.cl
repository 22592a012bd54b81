// rank_by_buckets: each gene's position in the list, and the weight at each position.
//
// Work      A group per permutation.
// Reads     keys[permutation][gene]
// Writes    positions[permutation / PACK][gene][permutation % PACK],
// weights[permutation][position].
//           Both have one more entry, for padding: the last position there is, and no weight.
// Method    A sorted sample of (key, gene) pairs bounds SPANS spans, each cut evenly into PARTS
//           buckets. That keeps buckets small whatever the distribution, ties included. Genes are
//           counted into buckets, and each then counts those in its bucket that precede it.
// Tunables  GROUP, PARTS and SPILL change speed, never the result.
// Matches   rank_genes() and weight_of_key(), bit for bit.

#define SPANS 256
#define BUCKETS (SPANS * PARTS)

#if PACK == 2
typedef ushort Index;
#else
typedef uint Index;
#endif

SHARED u64 pair_of(__global const u32* keys, u32 gene) { return (u64)keys[gene] << 32 | gene; }

// Only its being monotone matters, so it need not round alike on every device.
SHARED u32 bucket_of(u64 pair, __local const u64* bounds) {
  u32 span = 0;
#pragma unroll
  for (u32 reach = SPANS / 2; reach > 0; reach /= 2)
    span += bounds[span + reach] <= pair ? reach : 0;
  const float part = native_divide((float)PARTS, (float)(bounds[span + 1] - bounds[span]) + 1);
  return span * PARTS + min((u32)((float)(pair - bounds[span]) * part), PARTS - 1U);
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void rank_by_buckets(
    u32 genes, __global const u32* restrict keys, double exponent, double full_weight,
    __global ushort* restrict buckets, __global Index* restrict spill,
    __global Index* restrict positions, __global u32* restrict weights) {
  __local u64 bounds[SPANS + 1];
  __local double room[GROUP > SPANS ? GROUP : SPANS];
  __local u32 ends[BUCKETS];
  __local u32 first_key, last_key;
  const u64 column = get_group_id(0);
#if SPILL
  __global Index* order = spill + column * genes;
#else
  __local Index order[MOST_GENES];
#endif
  keys += column * genes;
  buckets += column * genes;
  positions += column / PACK * (genes + 1) * PACK + column % PACK;
  weights += column * (genes + 1);

  __local u64* sample = (__local u64*)room;
  EACH(i, SPANS, GROUP) sample[i] = pair_of(keys, (u64)i * genes / SPANS);
  EACH(i, BUCKETS, GROUP) ends[i] = 0;
  if (ITEM == 0) {
    first_key = UINT_MAX;
    last_key = 0;
    positions[genes * PACK] = (Index)UINT_MAX;
    weights[genes] = 0;
  }
  SYNC();
  uint2 extremes = (uint2)(UINT_MAX, 0);
  EACH(gene, genes, GROUP)
  extremes = (uint2)(min(extremes.x, keys[gene]), max(extremes.y, keys[gene]));
  atomic_min(&first_key, extremes.x);
  atomic_max(&last_key, extremes.y);
  EACH(i, SPANS, GROUP) {
    // With fewer genes than spans the sample repeats, and the index tells the copies apart.
    u32 before = 0;
    for (u32 j = 0; j < SPANS; ++j) before += sample[j] < sample[i] + (j < i);
    bounds[before] = sample[i];
  }
  SYNC();
  if (ITEM == 0) {
    bounds[0] = (u64)first_key << 32;
    bounds[SPANS] = (u64)last_key << 32 | genes;
  }
  SYNC();

  EACH(gene, genes, GROUP) {
    const u32 bucket = bucket_of(pair_of(keys, gene), bounds);
    buckets[gene] = bucket;
    atomic_inc(&ends[bucket]);
  }
  SYNC();
  const uint2 part = own_part(BUCKETS, GROUP);
  u32 start = 0;
  for (u32 b = part.x; b < part.y; ++b) start += ends[b];
  double total;
  start = sum_before(start, room, GROUP, &total);
  for (u32 b = part.x; b < part.y; ++b) {
    const u32 size = ends[b];
    ends[b] = start;
    start += size;
  }
  SYNC();
  EACH(gene, genes, GROUP) order[atomic_inc(&ends[buckets[gene]])] = gene;
  SYNC();

  const double largest = largest_magnitude(first_key, last_key);
  EACH(slot, genes, GROUP) {
    const u32 gene = order[slot];
    const u32 bucket = buckets[gene];
    const u64 pair = pair_of(keys, gene);
    const u32 begin = bucket > 0 ? ends[bucket - 1] : 0;
    const u32 end = ends[bucket];
    u32 position = begin;
    for (u32 i = begin; i < end; ++i) position += pair_of(keys, order[i]) < pair;
    positions[gene * PACK] = position;
    weights[position] = weight_of_key(pair >> 32, largest, exponent, full_weight);
  }
}
