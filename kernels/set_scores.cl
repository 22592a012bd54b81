// score_sets: the score of every gene set under a batch of rankings.
//
// Work      A group per permutation. A set takes one item for each KEYS of its members, and sets
//           are packed into passes of TEAM items (engine/opencl/set_layout.hpp). Where positions
//           fit 16 bits, PACK is 2, and two sets of like size share each item and each word.
// Reads     positions and weights as rank_by_buckets writes them; members[pass][KEYS / 4][item][4],
//           padded with distinct genes from `genes` on; places[pass][item]; widest[pass], the most
//           items in one set
// Writes    scores[row][permutation]
// Method    Each item sorts its members' positions in registers. A set's items then merge by a
//           bitonic network whose comparators all ascend, so that absent items count as infinite.
//           Each walks its own part of the result.
// Range     A set's total weight times `genes` is at most 2^53, so the walk is exact.
// Tunables  GROUP, KEYS, PACK, TEAM and LOCAL_WEIGHTS change speed, never the result. A team is the
//           group, with values passed through local memory, or NVIDIA's warp, with shuffles.
// Matches   score_of_hits(), bit for bit.

#if PACK == 1
typedef uint Index;
#define HALF(word, which) (word)
#define LOOK_UP(members) position_of(positions, members)
#define LESSER min
#define GREATER_OF max
#else
typedef ushort Index;
#define HALF(word, which) ((which) == 0 ? (word)&0xffffU : (word) >> 16)
#define LOOK_UP(members)                                      \
  (position_of(positions, (members) >> 16) * (by.one << 16) + \
   position_of(positions, (members)&0xffffU))
#if PAIR_INSTRUCTIONS
SHARED u32 LESSER(u32 a, u32 b) {
  asm("min.u16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}
SHARED u32 GREATER_OF(u32 a, u32 b) {
  asm("max.u16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}
#else
#define LESSER(a, b) as_uint(min(as_ushort2(a), as_ushort2(b)))
#define GREATER_OF(a, b) as_uint(max(as_ushort2(a), as_ushort2(b)))
#endif
#endif

// NVIDIA compares and adds on one unit and multiplies on another. Factors that the compiler cannot
// see through move part of the work to the second.
typedef struct {
  u32 one, minus_one;
} Factors;

// With a SPACING of 4, members too are given as byte offsets.
SHARED u32 position_of(__global const Index* positions, u32 member) {
  return SPACING == 4 ? *(__global const Index*)((__global const char*)positions + member)
                      : positions[member];
}

// The lesser if side < 0, the greater if side > 0, and otherwise `own`. In that case `other` is
// `own` too, unless `mirrored`.
SHARED u32 kept_of(u32 own, u32 other, i32 side, bool mirrored, Factors by) {
  if (mirrored && side == 0) other = own;
  const u32 sum = own * by.one + other;
  u32 kept = LESSER(own, other);
#if SHUFFLES
  asm("{.reg .pred p; setp.gt.s32 p, %3, 0; @p mad.lo.u32 %0, %0, %2, %1;}"
      : "+r"(kept)
      : "r"(sum), "r"(by.minus_one), "r"(side));
  return kept;
#else
  return side > 0 ? sum - kept : kept;
#endif
}

// Some comparators take the greater key as the sum less the lesser.
#define MULTIPLIED (SHUFFLES ? 3 : 0)  // in seven
#define ORDER(i, j)                                                \
  {                                                                \
    const u32 low = LESSER(key[i], key[j]);                        \
    key[j] = (3 * (i) + 2 * (j)) % 7 < MULTIPLIED                  \
                 ? low * by.minus_one + (key[i] * by.one + key[j]) \
                 : GREATER_OF(key[i], key[j]);                     \
    key[i] = low;                                                  \
  }

// Every item of a team calls OFFER with the same slots, then may TAKE what another offered.
#if SHUFFLES
SHARED u32 shuffled(u32 value, u32 from) {
  u32 theirs;
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;"
               : "=r"(theirs)
               : "r"(value), "r"(from));
  return theirs;
}
#define OFFER(count, value)
#define TAKE(slot, value, from) shuffled(value, from)
#else
#define OFFER(count, value)                          \
  SYNC();                                            \
  UNROLLED(i, count) room[i * GROUP + ITEM] = value; \
  SYNC()
#define TAKE(slot, value, from) room[(slot)*GROUP + (from)]
#endif

// Where an item stands: it is number `part` of the `parts` that hold its sets.
typedef struct __attribute__((aligned(16))) {
  u32 row[2];
  u32 part;
  u32 parts;
} Place;

SHARED uint2 pair_from(uint2 pair, u32 from, __local u32* room) {
  OFFER(2, i == 0 ? pair.x : pair.y);
  return (uint2)(TAKE(0, pair.x, from), TAKE(1, pair.y, from));
}

SHARED u64 sum_from(u64 value, u32 from, __local u32* room) {
  return as_ulong(pair_from(as_uint2(value), from, room));
}

// One stage of the network between items. `mirrored` pairs first keys with last.
#define EXCHANGE(flip, mirrored)                                                 \
  {                                                                              \
    const u32 other = place.part ^ (flip);                                       \
    const i32 side = other < place.parts ? place.part - other : 0;               \
    const u32 from = item - side;                                                \
    OFFER(KEYS, key[i]);                                                         \
    UNROLLED(i, KEYS / 2) {                                                      \
      const u32 j = KEYS - 1 - i;                                                \
      const u32 for_i = TAKE((mirrored) ? j : i, key[(mirrored) ? j : i], from); \
      const u32 for_j = TAKE((mirrored) ? i : j, key[(mirrored) ? i : j], from); \
      key[i] = kept_of(key[i], for_i, side, mirrored, by);                       \
      key[j] = kept_of(key[j], for_j, side, mirrored, by);                       \
    }                                                                            \
  }

// How far the running sum goes above and below zero over this item's hits, in units of the score.
// `through` is the weight of the set up to this item's end. Padding follows the last gene, where
// the running sum is back at zero.
SHARED uint2 walk(const u32* key, u32 which, const u32* weight, u32 earlier_hits, u64 through,
                  double total, u32 size, u32 genes) {
  const double misses = genes - size;
  const double miss_step = total * (RAISED / SPACING);
  const double hit_step = misses * RAISED;
  double below_highest = 0;
  double above_lowest = 0;
  UNROLLED(i, KEYS) {
    if (i > 0) {
      const double gap = minute(HALF(key[i], which) - HALF(key[i - 1], which) - SPACING);
      below_highest = fma(gap, miss_step, below_highest);
      above_lowest = at_least_zero(fma(-gap, miss_step, above_lowest));
    }
    below_highest = at_least_zero(fma(-minute(weight[i]), hit_step, below_highest));
    above_lowest = fma(minute(weight[i]), hit_step, above_lowest);
  }
  const double missed = HALF(key[KEYS - 1], which) / SPACING - (earlier_hits + KEYS - 1);
  const double level = (double)through * misses - missed * total;
  const double unit = SCORE_ONE / (total * misses);
  return (uint2)(rounded_distance(larger(level + below_highest * RESTORED, 0), unit),
                 rounded_distance(larger(above_lowest * RESTORED - level, 0), unit));
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void score_sets(
    u32 count, u32 genes, __global const Index* restrict positions,
    __global const u32* restrict all_weights, u32 passes, __global const uint4* restrict members,
    __global const Place* restrict places, __global const u32* restrict widest,
    __global const u32* restrict sizes, u32 alternative, u32 one, u32 minus_one,
    __global i32* restrict scores) {
  __local u32 room[SHUFFLES ? 1 : KEYS * GROUP];
  const Factors by = {one, minus_one};
  const u32 item = ITEM % TEAM;
  const u64 column = get_group_id(0);
  positions += column * (genes + PADDING);
#if SHUFFLES
  asm("" : "+l"(positions));  // or that sum is done again for every member
#endif
#if LOCAL_WEIGHTS
#define WEIGHTS __local
  __local u32 weights[LOCAL_WEIGHTS];
  EACH(i, genes + PADDING, GROUP) weights[i] = all_weights[column * (genes + PADDING) + i];
  SYNC();
#else
#define WEIGHTS __global
  __global const u32* weights = all_weights + column * (genes + PADDING);
#endif

  for (u32 pass = ITEM / TEAM; pass < passes; pass += GROUP / TEAM) {
    const Place place = places[pass * TEAM + item];
    const u32 most_parts = widest[pass];
    u32 key[KEYS];
    UNROLLED(i, KEYS / 4) {
      u32 four[4];
      vstore4(members[(pass * (KEYS / 4) + i) * TEAM + item], 0, four);
      UNROLLED(j, 4) key[4 * i + j] = LOOK_UP(four[j]);
    }
    SORT_KEYS
    for (u32 merged = 2; merged < 2 * most_parts; merged *= 2) {
      EXCHANGE(merged - 1, true)
      for (u32 reach = merged / 4; reach > 0; reach /= 2) EXCHANGE(reach, false)
      MERGE_KEYS
    }

    const u32 earlier_hits = place.part * KEYS;
    UNROLLED(which, PACK) {
      const u32 size = sizes[place.row[which]];
      u32 weight[KEYS];
      u64 own = 0;
      UNROLLED(i, KEYS)
      weight[i] =
          *(WEIGHTS const u32*)((WEIGHTS const char*)weights + HALF(key[i], which) * (4 / SPACING));
      UNROLLED(i, KEYS / 2) own += weight[2 * i] + weight[2 * i + 1];

      u64 through = own;
      for (u32 reach = 1; reach < most_parts; reach *= 2) {
        const u64 earlier = sum_from(through, place.part >= reach ? item - reach : item, room);
        if (place.part >= reach) through += earlier;
      }
      u64 total = sum_from(through, item + max(place.parts, 1U) - 1 - place.part, room);
      if (total == 0 && place.parts > 0) {
        UNROLLED(i, KEYS) weight[i] = earlier_hits + i < size;
        total = size;
        through = min(earlier_hits + KEYS, size);
      }

      uint2 reached = walk(key, which, weight, earlier_hits, through, max(total, 1UL), size, genes);
      for (u32 reach = 1; reach < most_parts; reach *= 2) {
        const u32 from = place.part + reach < place.parts ? item + reach : item;
        reached = max(reached, pair_from(reached, from, room));
      }
      if (place.part == 0 && place.parts > 0 && (which == 0 || place.row[1] != place.row[0])) {
        scores[(u64)place.row[which] * count + column] =
            signed_score(reached.x, reached.y, alternative);
      }
    }
  }
}
