// count_rows and count_jointly: fold a batch of null scores into the counters of a PartialTally.
//
// Work      count_rows: a group per (slice of the permutations, row), counting in local memory.
//           count_jointly: a group per COLUMNS permutations, its items spread over the rows.
// Reads     scores[row][permutation]
// Range     At most 2^30 permutations may be counted before the counters are read and cleared.
// Tunables  GROUP and COLUMNS change speed, never the result.
// Matches   fold() on the host, bit for bit.

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define LOCAL_CUTS 512

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void count_rows(
    __global const i32* scores, u32 count, __global const u32* cut_offsets,
    __global const i32* all_cuts, __global u32* histogram, __global u32* all_between,
    __global u64* sums) {
  __local u32 bins[BINS];
  __local u32 near[LOCAL_CUTS];
  __local u64 room[SUMS_PER_ROW][GROUP];
  const u32 row = get_group_id(0);
  __global const i32* cuts = all_cuts + cut_offsets[row];
  const u32 cut_count = cut_offsets[row + 1] - cut_offsets[row];
  __global u32* between = all_between + cut_offsets[row] + row;
  const u32 near_count = min(cut_count + 1, (u32)LOCAL_CUTS);
  EACH(i, BINS, GROUP) bins[i] = 0;
  EACH(i, near_count, GROUP) near[i] = 0;
  SYNC();

  u64 own[SUMS_PER_ROW] = {0, 0, 0, 0};
  const u32 slice = (count + get_num_groups(1) - 1) / get_num_groups(1);
  const u32 end = min(count, ((u32)get_group_id(1) + 1) * slice);
  for (u32 i = get_group_id(1) * slice + ITEM; i < end; i += GROUP) {
    const i32 score = scores[(u64)row * count + i];
    add_to_sums(score, own);
    GROUP_INC(&bins[bin_of_score(score, BINS)]);
    const u32 reached = cuts_at_most(cuts, cut_count, score);
    if (reached < LOCAL_CUTS) {
      GROUP_INC(&near[reached]);
    } else {
      atomic_inc(&between[reached]);
    }
  }
  for (u32 s = 0; s < SUMS_PER_ROW; ++s) room[s][ITEM] = own[s];
  SYNC();
  for (u32 reach = GROUP / 2; reach > 0; reach /= 2) {
    for (u32 s = 0; s < SUMS_PER_ROW && ITEM < reach; ++s) room[s][ITEM] += room[s][ITEM + reach];
    SYNC();
  }

  EACH(s, SUMS_PER_ROW, GROUP) atom_add(&sums[row * SUMS_PER_ROW + s], room[s][0]);
  EACH(i, near_count, GROUP) if (near[i] != 0) atomic_add(&between[i], near[i]);
  EACH(i, BINS, GROUP) if (bins[i] != 0) atomic_add(&histogram[(u64)row * BINS + i], bins[i]);
}

// Shares are added in local memory if there are fewer than JOINT_CUTS cuts, as two words with a
// carry.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void count_jointly(
    __global const i32* scores, u32 count, u32 rows, __global const double* scales,
    __global const i32* cuts, u32 cut_count, __global const u32* guide, u32 window,
    __global u32* highests, __global u32* lowests, __global u64* shares) {
  __local i32 highest[COLUMNS], lowest[COLUMNS];
  __local u32 not_below[COLUMNS], not_above[COLUMNS];
  __local u32 low_words[JOINT_CUTS], high_words[JOINT_CUTS];
  const u32 near_count = cut_count < JOINT_CUTS ? cut_count + 1 : 0;
  const u32 slot = ITEM % COLUMNS;
  const u32 column = get_group_id(0) * COLUMNS + slot;
  const u32 own_rows = column < count ? rows : 0;
  if (ITEM < COLUMNS) {
    highest[slot] = INT_MIN;
    lowest[slot] = INT_MAX;
    not_below[slot] = not_above[slot] = 0;
  }
  EACH(i, near_count, GROUP) low_words[i] = high_words[i] = 0;
  SYNC();

  int4 own = (int4)(INT_MIN, INT_MAX, 0, 0);
#pragma unroll 4
  for (u32 row = ITEM / COLUMNS; row < own_rows; row += GROUP / COLUMNS) {
    const i32 value = scaled_score(scores[(u64)row * count + column], scales + 2 * row);
    own = (int4)(max(own.x, value), min(own.y, value), own.z + (value >= 0), own.w + (value <= 0));
  }
  atomic_max(&highest[slot], own.x);
  atomic_min(&lowest[slot], own.y);
  atomic_add(&not_below[slot], own.z);
  atomic_add(&not_above[slot], own.w);
  SYNC();

  if (ITEM < COLUMNS && column < count) {
    atomic_inc(&highests[cuts_at_most(cuts, cut_count, highest[slot])]);
    atomic_inc(&lowests[cuts_at_most(cuts, cut_count, lowest[slot])]);
  }
  const u64 share_above = WHOLE_SHARE / max(not_below[slot], 1U);
  const u64 share_below = WHOLE_SHARE / max(not_above[slot], 1U);
  for (u32 row = ITEM / COLUMNS; row < own_rows; row += GROUP / COLUMNS) {
    const i32 value = scaled_score(scores[(u64)row * count + column], scales + 2 * row);
    const u32 first = guide[guide_entry(value)];
    const u32 reached = first + cuts_at_most(cuts + first, window, value);
    const u64 share = value < 0 ? share_below : share_above;
    if (near_count == 0) {
      atom_add(&shares[reached], share);
    } else if ((atomic_add(&low_words[reached], (u32)share) + share) >> 32 != 0) {
      atomic_inc(&high_words[reached]);
    }
  }
  SYNC();
  EACH(i, near_count, GROUP) atom_add(&shares[i], upsample(high_words[i], low_words[i]));
}
