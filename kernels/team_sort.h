// How a team of score_sets sorts positions: each item holds KEYS words in registers, and a set that
// needs more spans neighbouring items. With a PACK of 2, each word holds a position of each of two
// sets, and one instruction compares both.

#if PACK == 1
#define HALF(word, which) (word)
#define LESSER min
#define GREATER_OF max
#else
#define HALF(word, which) ((which) == 0 ? (word)&0xffffU : (word) >> 16)
#if PAIR_INSTRUCTIONS  // NVIDIA's, from compute capability 9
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

// NVIDIA's cores compare and add integers in one pipe, and multiply them in another, which sorting
// would leave idle. The greater of two keys is also their sum less the lesser. Written with factors
// of 1 and -1 that the compiler cannot see through, that is two multiply-adds in the idle pipe.
typedef struct {
  u32 one, minus_one;
} OpaqueFactors;

// Three comparators in seven, scattered over the network. On an H100 that makes score_sets 3 %
// faster.
#define USES_MULTIPLY_PIPE(i, j) (SHUFFLES && (3 * (i) + 2 * (j)) % 7 < 3)

// One comparator within an item. SORT_KEYS and MERGE_KEYS are lists of these, made by the host.
#define ORDER(i, j)                                                                             \
  {                                                                                             \
    const u32 low = LESSER(key[i], key[j]);                                                     \
    key[j] = USES_MULTIPLY_PIPE(i, j) ? low * opaque.minus_one + (key[i] * opaque.one + key[j]) \
                                      : GREATER_OF(key[i], key[j]);                             \
    key[i] = low;                                                                               \
  }

// An item's half of a comparator between items: the greater if side > 0, and otherwise the lesser.
SHARED u32 kept_of(u32 own, u32 other, i32 side, OpaqueFactors opaque) {
  const u32 sum = own * opaque.one + other;
  u32 kept = LESSER(own, other);
#if SHUFFLES
  // if (side > 0) kept = sum - kept, as one predicated multiply-add
  asm("{.reg .pred p; setp.gt.s32 p, %3, 0; @p mad.lo.u32 %0, %0, %2, %1;}"
      : "+r"(kept)
      : "r"(sum), "r"(opaque.minus_one), "r"(side));
  return kept;
#else
  return side > 0 ? sum - kept : kept;
#endif
}

// Every item of a team calls OFFER with the same slots, then may TAKE what another offered.
#if SHUFFLES
#define OFFER(count, value)
#define TAKE(slot, value, from) shuffled(value, from)
#else
#define OFFER(count, value)                                    \
  SYNC();                                                      \
  UNROLLED(i, count) exchange_slots[i * GROUP + ITEM] = value; \
  SYNC()
#define TAKE(slot, value, from) exchange_slots[(slot)*GROUP + (from)]
#endif

// Where an item stands: it is number `part` of the `parts` that hold its sets.
typedef struct __attribute__((aligned(16))) {
  u32 row[2];  // the same twice for a set without a partner
  u32 part;
  u32 parts;  // 0 for an idle item
} Place;

// What item `from` of the team passes as `pair`. Every item must call it.
SHARED uint2 pair_from(uint2 pair, u32 from, __local u32* exchange_slots) {
  OFFER(2, i == 0 ? pair.x : pair.y);
  return (uint2)(TAKE(0, pair.x, from), TAKE(1, pair.y, from));
}

SHARED u64 long_from(u64 value, u32 from, __local u32* exchange_slots) {
  return as_ulong(pair_from(as_uint2(value), from, exchange_slots));
}

// One stage of the network between each item and the one whose part differs by the bits of `flip`.
// `mirrored` pairs first keys with last. An item without a partner meets its own keys, which stay
// as they are: a mirrored stage finds them ascending.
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
      key[i] = kept_of(key[i], for_i, side, opaque);                             \
      key[j] = kept_of(key[j], for_j, side + 1, opaque);                         \
    }                                                                            \
  }
