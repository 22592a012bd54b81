// What the items of a work-group do together. With SOLO, every group is one item: the shape for a
// CPU device, where atomics and barriers would only cost time.

#define ITEM ((u32)get_local_id(0))
// A loop whose turns are dealt round the items of a group.
#define EACH(i, count, group) for (u32 i = ITEM; i < (count); i += (group))

// A loop that is unrolled in full, so that arrays indexed by it stay in registers.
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

// The sum of `value` over the items before this one, and in `total` over all. `partial_sums` holds
// `group` values. Exact for integers below 2^53.
SHARED double sum_before(double value, __local double* partial_sums, u32 group, double* total) {
  double sum = value;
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

// This item's part of `count` things, in one piece: from .x up to .y.
SHARED uint2 own_part(u32 count, u32 group) {
  const u32 each = (count + group - 1) / group;
  return (uint2)(min(ITEM * each, count), min(ITEM * each + each, count));
}
