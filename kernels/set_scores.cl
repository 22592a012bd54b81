// score_sets: the score of every gene set under a batch of rankings.
//
// Work      A group per permutation. A set takes one item for each KEYS of its members, and sets
//           are packed into passes of TEAM items (engine/opencl/set_layout.hpp). Where positions
//           fit 16 bits, PACK is 2, and two sets of like size share each item and each word.
// Reads     positions and weights as the ranking writes them; members[pass][KEYS / 4][item][4],
//           padded with distinct genes from `genes` on; places[pass][item]; widest[pass], the most
//           items in one set
// Writes    scores[row][permutation]
// Method    Each item sorts its members' positions in registers. A set's items then merge by a
//           bitonic network whose comparators all ascend, so that absent items count as infinite.
//           Each walks its own part of the result. team_sort.h has the steps of the sort.
// Memory    The weights and the positions are each copied to local memory if all fit; keeping only
//           some is slower than none. With FIXED_WEIGHTS, all permutations share their weights.
// Range     A set's total weight times `genes` is at most 2^53, so the walk is exact.
// Tunables  GROUP, KEYS, PACK, TEAM, INTEGERS, LOCAL_WEIGHTS and LOCAL_POSITIONS change speed,
//           never the result. A team is the group, with values passed through local memory, or
//           NVIDIA's warp, with shuffles.
// Matches   score_of_hits(), bit for bit.

#if LOCAL_WEIGHTS
#define WEIGHTS __local
#else
#define WEIGHTS __global
#endif
#if LOCAL_POSITIONS
#define PLACED __local
#else
#define PLACED __global
#endif

// Declares `name` as a local copy of `count` values. Few and wide loads keep the group's wait
// short.
#define LOCAL_COPY(Type, name, values, count)                                       \
  __local uint4 name##_words[(count) * sizeof(Type) / 16];                          \
  _Pragma("unroll 8") EACH(i, (count) * sizeof(Type) / 16, GROUP) name##_words[i] = \
      ((__global const uint4*)values)[i];                                           \
  __local const Type* name = (__local const Type*)name##_words

// With a POSITION_SCALE of 4, positions are byte offsets into the weights, and members are byte
// offsets into the positions. That spares a shift at each look-up.
SHARED u32 position_of(PLACED const Position* positions, u32 member) {
  return POSITION_SCALE == 4 ? *(PLACED const Position*)((PLACED const char*)positions + member)
                             : positions[member];
}

// The positions of a word's PACK members.
SHARED u32 positions_of(PLACED const Position* positions, u32 members, OpaqueFactors opaque) {
  if (PACK == 1) return position_of(positions, members);
  return position_of(positions, members >> 16) * (opaque.one << 16) +
         position_of(positions, members & 0xffffU);
}

SHARED u32 weight_at(WEIGHTS const u32* weights, u32 position) {
  return *(WEIGHTS const u32*)((WEIGHTS const char*)weights + position * (4 / POSITION_SCALE));
}

// How far the running sum goes above and below zero over this item's hits, in units of the score.
// `through` is the weight of the set up to this item's end. Padding follows the last gene, where
// the running sum is back at zero.
SHARED uint2 walk(const u32* key, u32 which, const u32* weight, u32 earlier_hits, u64 through,
                  u64 total, u32 size, u32 genes) {
  // A mirrored member can meet another. Their gap is then -1, and `missed` too can be negative.
  const i32 missed = HALF(key[KEYS - 1], which) / POSITION_SCALE - (earlier_hits + KEYS - 1);
#define GAP(i) (HALF(key[i], which) - HALF(key[(i)-1], which) - POSITION_SCALE)
#if INTEGERS
  // The sum is followed from just before the first hit, and times POSITION_SCALE.
  const u32 misses = genes - size;
  long miss_step = -(long)total;
  OPAQUE(miss_step);
  const u32 hit_step = misses * POSITION_SCALE;
  long sum = 0;
  long highest = 0;
  long lowest = 0;
  UNROLLED(i, KEYS) {
    if (i > 0) {
      sum += (MIRRORED ? (long)(i32)GAP(i) : (long)GAP(i)) * miss_step;
      lowest = min(lowest, sum);
    }
    sum += (u64)weight[i] * hit_step;
    highest = max(highest, sum);
  }
  const long level = through * misses + (MIRRORED ? (long)missed : (long)(u32)missed) * miss_step;
  const double above = max(level + (long)((u64)(highest - sum) / POSITION_SCALE), 0L);
  const double below = max((long)((u64)(sum - lowest) / POSITION_SCALE) - level, 0L);
  const double unit = SCORE_ONE / (double)(total * misses);
#else
  const u32 misses = genes - size;
  const double miss_step = total * (1.0 / POSITION_SCALE);
  // Gains and gaps are integers read as subnormals, which add up exactly.
  double gain = as_double((u64)weight[0] * misses);
  double below_highest = 0;
  double above_lowest = 0;
  UNROLLED(before, KEYS - 1) {
    const u32 i = before + 1;
    const double gap = MIRRORED
                           ? as_subnormal(GAP(i) + POSITION_SCALE) - as_subnormal(POSITION_SCALE)
                           : as_subnormal(GAP(i));
    above_lowest = at_least_zero(fma(fma(-gap, miss_step, gain), TWO_POW_600, above_lowest));
    gain = as_double((u64)weight[i] * misses);
    below_highest = at_least_zero(fma(fma(-gap, miss_step, gain), -TWO_POW_600, below_highest));
  }
  above_lowest = fma(gain, TWO_POW_600, above_lowest);
  const double level = through * (double)misses - (double)missed * total;
  const double above = larger(level + below_highest * TWO_POW_474, 0);
  const double below = larger(above_lowest * TWO_POW_474 - level, 0);
  const double unit = SCORE_ONE / (total * (double)misses);
#endif
  return (uint2)(rounded_distance(above, unit), rounded_distance(below, unit));
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void score_sets(
    u32 count, u32 genes, __global const Position* restrict all_positions,
    __global const u32* restrict all_weights, u32 passes, __global const uint4* restrict members,
    __global const Place* restrict places, __global const u32* restrict widest,
    __global const u32* restrict sizes, u32 alternative, u32 opaque_one, u32 opaque_minus_one,
    __global i32* restrict scores) {
  __local u32 exchange_slots[SHUFFLES ? 1 : KEYS * GROUP];
  const OpaqueFactors opaque = {opaque_one, opaque_minus_one};
  const u32 item = ITEM % TEAM;
  const u64 column = get_group_id(0);
  all_positions += column * POSITIONS(genes);
  if (!FIXED_WEIGHTS) all_weights += column * ROOM_FOR(genes);
#if LOCAL_POSITIONS
  LOCAL_COPY(Position, positions, all_positions, LOCAL_POSITIONS);
#else
  __global const Position* positions = all_positions;
  OPAQUE(positions);
#endif
#if LOCAL_WEIGHTS
  LOCAL_COPY(u32, weights, all_weights, LOCAL_WEIGHTS);
#else
  __global const u32* weights = all_weights;
#endif
  SYNC();

  for (u32 pass = ITEM / TEAM; pass < passes; pass += GROUP / TEAM) {
    const Place place = places[pass * TEAM + item];
    const u32 most_parts = widest[pass];
    u32 key[KEYS];
    UNROLLED(i, KEYS / 4) {
      u32 four[4];
      vstore4(members[(pass * (KEYS / 4) + i) * TEAM + item], 0, four);
      UNROLLED(j, 4) key[4 * i + j] = positions_of(positions, four[j], opaque);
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
      UNROLLED(i, KEYS) weight[i] = weight_at(weights, HALF(key[i], which));
      // Two weights cannot overflow 32 bits, which halves the wide additions.
      UNROLLED(i, KEYS / 2) own += weight[2 * i] + weight[2 * i + 1];

      // A running total over the set's items, whose last has the whole.
      u64 through = own;
      for (u32 reach = 1; reach < most_parts; reach *= 2) {
        const u64 earlier =
            long_from(through, place.part >= reach ? item - reach : item, exchange_slots);
        if (place.part >= reach) through += earlier;
      }
      u64 total = long_from(through, item + max(place.parts, 1U) - 1 - place.part, exchange_slots);
      // A set that weighs nothing takes weights of one.
      if (total == 0 && place.parts > 0) {
        UNROLLED(i, KEYS) weight[i] = earlier_hits + i < size;
        total = size;
        through = min(earlier_hits + KEYS, size);
      }

      // The set's first item gathers the farthest that any of them reached.
      uint2 reached = walk(key, which, weight, earlier_hits, through, max(total, 1UL), size, genes);
      for (u32 reach = 1; reach < most_parts; reach *= 2) {
        const u32 from = place.part + reach < place.parts ? item + reach : item;
        reached = max(reached, pair_from(reached, from, exchange_slots));
      }
      if (place.part == 0 && place.parts > 0 && (which == 0 || place.row[1] != place.row[0])) {
        scores[(u64)place.row[which] * count + column] =
            signed_score(reached.x, reached.y, alternative);
      }
    }
  }
}
