// What the items of a work-group do together. With SOLO, every group is one item: the shape for a
// CPU device, where atomics and barriers would only cost time.

#define ITEM ((u32)get_local_id(0))
// A loop whose turns are dealt round the items of a group.
#define EACH(i, count, group) for (u32 i = ITEM; i < (count); i += (group))

// A loop that is unrolled in full, so that arrays indexed by it stay in registers.
#define UNROLLED(i, count) _Pragma("unroll") for (u32 i = 0; i < (count); ++i)

#define ROLLED _Pragma("unroll 1")

// Hides how a 64-bit value was computed, or NVIDIA's compiler does that again at each use.
#if SHUFFLES
#define OPAQUE(value) asm("" : "+l"(value))
#else
#define OPAQUE(value)
#endif

#if SOLO
#define SYNC()
#define GROUP_MIN(where, value) (*(where) = min(*(where), (value)))
#define GROUP_INC(where) (++*(where))
#else
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define GROUP_MIN(where, value) atomic_min(where, value)
#define GROUP_INC(where) atomic_inc(where)
#endif

#if SHUFFLES
// What item `from` of this item's warp passes as `value`. Every item of the warp must call it.
SHARED u32 shuffled(u32 value, u32 from) {
  u32 theirs;
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;"
               : "=r"(theirs)
               : "r"(value), "r"(from));
  return theirs;
}
#endif

// A program that adds across its groups names the type in SUM.
#ifdef SUM
// The sum of `value` over the items before this one, and in `total` over all. `partial_sums` holds
// `group` values.
SHARED SUM sum_before(SUM value, __local SUM* partial_sums, u32 group, SUM* total) {
  SUM sum = value;
  partial_sums[ITEM] = sum;
  SYNC();
  for (u32 reach = 1; reach < group; reach *= 2) {
    if (ITEM >= reach) sum += partial_sums[ITEM - reach];
    SYNC();
    partial_sums[ITEM] = sum;
    SYNC();
  }
  *total = partial_sums[group - 1];
  SYNC();
  return sum - value;
}
#endif

// This item's part of `count` things, in one piece: from .x up to .y.
SHARED uint2 own_part(u32 count, u32 group) {
  const u32 each = (count + group - 1) / group;
  return (uint2)(min(ITEM * each, count), min(ITEM * each + each, count));
}
