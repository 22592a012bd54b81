// score_sets: the score of every gene set under a batch of rankings.
//
// Work      A group per PACK permutations. A set takes one item for each KEYS of its members, and
//           sets are packed into passes of TEAM items (engine/opencl/set_layout.hpp).
// Reads     positions and weights as rank_by_buckets writes them; members[pass][KEYS / 8][item][8],
//           padded with `genes`; places[pass][item]; widest[pass], the most items in one set
// Writes    scores[row][permutation]
// Method    Each item sorts its members' positions in registers, two permutations to a word where
//           they fit 16 bits. A set's items then merge by a bitonic network whose comparators all
//           ascend, so that absent items count as infinite. Each walks its own part of the result.
// Range     A set's total weight times `genes` is at most 2^53, so the walk is exact.
// Tunables  GROUP, KEYS, PACK and TEAM change speed, never the result. TEAM is GROUP, with values
//           passed through local memory, or NVIDIA's warp, with values passed by shuffles.
// Matches   score_of_hits(), bit for bit.

#define UNROLLED(i, count) _Pragma("unroll") for (u32 i = 0; i < (count); ++i)

#if PACK == 1
typedef uint8 Members;
#define LESSER min
#define GREATER_OF max
#define POSITION(key, which) (key)
#else
typedef ushort8 Members;
#define POSITION(key, which) ((key) >> 16 * (which)&0xffffU)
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

#define ORDER(i, j)                         \
  {                                         \
    const u32 low = LESSER(key[i], key[j]); \
    key[j] = GREATER_OF(key[i], key[j]);    \
    key[i] = low;                           \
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

// Where an item stands: it is number `part` of the `parts` that hold set `row`.
typedef struct __attribute__((aligned(8))) {
  u32 row;
  ushort part;
  ushort parts;
} Place;

SHARED uint2 pair_from(uint2 pair, u32 from, __local u32* room) {
  OFFER(2, i == 0 ? pair.x : pair.y);
  return (uint2)(TAKE(0, pair.x, from), TAKE(1, pair.y, from));
}

SHARED double double_from(double value, u32 from, __local u32* room) {
  return as_double(pair_from(as_uint2(value), from, room));
}

// One stage of the network between items. `mirrored` pairs first keys with last.
#define EXCHANGE(flip, mirrored)                                                              \
  {                                                                                           \
    const u32 other = place.part ^ (flip);                                                    \
    const bool is_low = other > place.part && other < place.parts;                            \
    const bool is_high = other < place.part;                                                  \
    const u32 from = other < place.parts ? item + other - place.part : item;                  \
    OFFER(KEYS, key[i]);                                                                      \
    UNROLLED(i, KEYS / 2) {                                                                   \
      const u32 j = KEYS - 1 - i;                                                             \
      const u32 for_i = TAKE((mirrored) ? j : i, key[(mirrored) ? j : i], from);              \
      const u32 for_j = TAKE((mirrored) ? i : j, key[(mirrored) ? i : j], from);              \
      key[i] = is_low ? LESSER(key[i], for_i) : is_high ? GREATER_OF(key[i], for_i) : key[i]; \
      key[j] = is_low ? LESSER(key[j], for_j) : is_high ? GREATER_OF(key[j], for_j) : key[j]; \
    }                                                                                         \
  }

// An integer below 2^32 as a double, without the slow conversion unit.
SHARED double widened(u32 value) {
  return as_double((uint2)(value, 0x43300000U)) - 4503599627370496.0;
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void score_sets(
    u32 count, u32 genes, __global const u32* restrict positions,
    __global const u32* restrict all_weights, u32 passes, __global const Members* restrict members,
    __global const Place* restrict places, __global const u32* restrict widest,
    __global const u32* restrict sizes, u32 alternative, __global i32* restrict scores) {
  __local u32 room[SHUFFLES ? 1 : KEYS * GROUP];
  const u32 item = ITEM % TEAM;
  positions += get_group_id(0) * (genes + 1);

  for (u32 pass = ITEM / TEAM; pass < passes; pass += GROUP / TEAM) {
    const Place place = places[pass * TEAM + item];
    const u32 most_parts = widest[pass];
    u32 key[KEYS];
    UNROLLED(i, KEYS / 8) {
      const uint8 genes_of_8 = convert_uint8(members[(pass * (KEYS / 8) + i) * TEAM + item]);
      u32 gene[8];
      vstore8(genes_of_8, 0, gene);
      UNROLLED(j, 8) key[8 * i + j] = positions[gene[j]];
    }
    SORT_KEYS
    for (u32 merged = 2; merged < 2 * most_parts; merged *= 2) {
      EXCHANGE(merged - 1, true)
      for (u32 reach = merged / 4; reach > 0; reach /= 2) EXCHANGE(reach, false)
      MERGE_KEYS
    }

    const u32 size = place.parts > 0 ? sizes[place.row] : 1;
    const u32 misses = genes - size;
    const u32 earlier_hits = place.part * KEYS;
#pragma unroll 1
    for (u32 which = 0; which < PACK; ++which) {
      const u32 column = get_group_id(0) * PACK + which;
      __global const u32* weights = all_weights + (u64)column * (genes + 1);
      u32 weight[KEYS];
      u64 own = 0;
      UNROLLED(i, KEYS) own += weight[i] = weights[min(POSITION(key[i], which), genes)];

      double through = own;
      for (u32 reach = 1; reach < most_parts; reach *= 2) {
        const double earlier =
            double_from(through, place.part >= reach ? item - reach : item, room);
        if (place.part >= reach) through += earlier;
      }
      double total = double_from(through, item + max((u32)place.parts, 1U) - 1 - place.part, room);
      double gained = (through - own) * misses;
      if (total == 0) {
        UNROLLED(i, KEYS) weight[i] = earlier_hits + i < size;
        total = size;
        gained = (double)earlier_hits * misses;
      }

      // Padding stands after every miss, where the running sum is back at zero.
      double highest = 0;
      double lowest = 0;
      UNROLLED(i, KEYS) {
        const double missed = widened(min(POSITION(key[i], which) - earlier_hits - i, misses));
        lowest = smaller(fma(-missed, total, gained), lowest);
        gained = fma(widened(weight[i]), misses, gained);
        highest = larger(fma(-missed, total, gained), highest);
      }

      const double unit = SCORE_ONE / (total * misses);
      uint2 reached = (uint2)(rounded_distance(highest, unit), rounded_distance(-lowest, unit));
      for (u32 reach = 1; reach < most_parts; reach *= 2) {
        const u32 from = place.part + reach < place.parts ? item + reach : item;
        reached = max(reached, pair_from(reached, from, room));
      }
      if (place.part == 0 && place.parts > 0 && column < count) {
        scores[(u64)place.row * count + column] = signed_score(reached.x, reached.y, alternative);
      }
    }
  }
}
