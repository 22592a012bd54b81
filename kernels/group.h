// What the items of a work-group do together. With SOLO, every group is one item: the shape for a
// CPU device, where atomics and barriers would only cost time.

#define ITEM ((u32)get_local_id(0))
#define EACH(i, count, group) for (u32 i = ITEM; i < (count); i += (group))

#define UNROLLED(i, count) _Pragma("unroll") for (u32 i = 0; i < (count); ++i)

#if SOLO
#define SYNC()
#define GROUP_MIN(where, value) (*(where) = min(*(where), (value)))
#define GROUP_INC(where) (++*(where))
#else
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define GROUP_MIN(where, value) atomic_min(where, value)
#define GROUP_INC(where) atomic_inc(where)
#endif

// The sum of `value` over the items before this one, and in `total` over all. `room` holds `group`
// values. Exact for integers below 2^53.
SHARED double sum_before(double value, __local double* room, u32 group, double* total) {
  double sum = value;
  room[ITEM] = sum;
  SYNC();
  for (u32 reach = 1; reach < group; reach *= 2) {
    if (ITEM >= reach) sum += room[ITEM - reach];
    SYNC();
    room[ITEM] = sum;
    SYNC();
  }
  *total = room[group - 1];
  SYNC();
  return sum - value;
}

// This item's part of `count` things, in one piece: from .x up to .y.
SHARED uint2 own_part(u32 count, u32 group) {
  const u32 each = (count + group - 1) / group;
  return (uint2)(min(ITEM * each, count), min(ITEM * each + each, count));
}
