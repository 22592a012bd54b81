// count_rows and count_jointly: add a batch of null scores to the counters of a PartialTally.
//
// Work      count_rows: a group per (slice of the permutations, row), counting in local memory.
//           count_jointly: a group per COLUMNS permutations, its items spread over the rows.
// Reads     scores[row][permutation]
// Range     At most 2^30 permutations may be counted before the counters are read and cleared.
// Tunables  GROUP and COLUMNS change speed, never the result.
// Matches   count_scores() on the host, bit for bit.

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

// A row's counts between its first cuts are kept in local memory, and any others in global memory.
#define LOCAL_CUTS 512

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void count_rows(
    __global const i32* scores, u32 count, __global const u32* cut_offsets,
    __global const i32* all_cuts, __global u32* histogram, __global u32* all_between,
    __global u64* sums) {
  __local u32 bins[BINS];
  __local u32 local_between[LOCAL_CUTS];
  __local u64 partial_sums[SUMS_PER_ROW][GROUP];
  const u32 row = get_group_id(0);
  __global const i32* cuts = all_cuts + cut_offsets[row];
  const u32 cut_count = cut_offsets[row + 1] - cut_offsets[row];
  __global u32* between = all_between + cut_offsets[row] + row;
  const u32 local_count = min(cut_count + 1, (u32)LOCAL_CUTS);
  EACH(i, BINS, GROUP) bins[i] = 0;
  EACH(i, local_count, GROUP) local_between[i] = 0;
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
      GROUP_INC(&local_between[reached]);
    } else {
      atomic_inc(&between[reached]);
    }
  }
  for (u32 s = 0; s < SUMS_PER_ROW; ++s) partial_sums[s][ITEM] = own[s];
  SYNC();
  for (u32 reach = GROUP / 2; reach > 0; reach /= 2) {
    for (u32 s = 0; s < SUMS_PER_ROW && ITEM < reach; ++s)
      partial_sums[s][ITEM] += partial_sums[s][ITEM + reach];
    SYNC();
  }

  EACH(s, SUMS_PER_ROW, GROUP) atom_add(&sums[row * SUMS_PER_ROW + s], partial_sums[s][0]);
  EACH(i, local_count, GROUP) if (local_between[i] != 0) atomic_add(&between[i], local_between[i]);
  EACH(i, BINS, GROUP) if (bins[i] != 0) atomic_add(&histogram[(u64)row * BINS + i], bins[i]);
}

// Shares are added in local memory if there are fewer than LOCAL_SHARES cuts, as two words with
// a carry, since local atomics are only 32 bits wide.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void count_jointly(
    __global const i32* scores, u32 count, u32 rows, __global const double* scales,
    __global const i32* cuts, u32 cut_count, __global const u32* guide, __global u32* highests,
    __global u32* lowests, __global u64* shares) {
  __local i32 highest[COLUMNS], lowest[COLUMNS];
  __local u32 not_below[COLUMNS], not_above[COLUMNS];
  __local u32 low_words[LOCAL_SHARES], high_words[LOCAL_SHARES];
  const u32 local_count = cut_count < LOCAL_SHARES ? cut_count + 1 : 0;
  const u32 slot = ITEM % COLUMNS;
  const u32 column = get_group_id(0) * COLUMNS + slot;
  const u32 own_rows = column < count ? rows : 0;
  if (ITEM < COLUMNS) {
    highest[slot] = INT_MIN;
    lowest[slot] = INT_MAX;
    not_below[slot] = not_above[slot] = 0;
  }
  EACH(i, local_count, GROUP) low_words[i] = high_words[i] = 0;
  SYNC();

  i32 own_highest = INT_MIN;
  i32 own_lowest = INT_MAX;
  u32 own_not_below = 0;
  u32 own_not_above = 0;
#pragma unroll 4
  for (u32 row = ITEM / COLUMNS; row < own_rows; row += GROUP / COLUMNS) {
    const i32 value = scaled_score(scores[(u64)row * count + column], scales + 2 * row);
    own_highest = max(own_highest, value);
    own_lowest = min(own_lowest, value);
    own_not_below += value >= 0;
    own_not_above += value <= 0;
  }
  atomic_max(&highest[slot], own_highest);
  atomic_min(&lowest[slot], own_lowest);
  atomic_add(&not_below[slot], own_not_below);
  atomic_add(&not_above[slot], own_not_above);
  SYNC();

  if (ITEM < COLUMNS && column < count) {
    atomic_inc(&highests[cuts_at_most(cuts, cut_count, highest[slot])]);
    atomic_inc(&lowests[cuts_at_most(cuts, cut_count, lowest[slot])]);
  }
  const u64 share_above = WHOLE_SHARE / max(not_below[slot], 1U);
  const u64 share_below = WHOLE_SHARE / max(not_above[slot], 1U);
  for (u32 row = ITEM / COLUMNS; row < own_rows; row += GROUP / COLUMNS) {
    const i32 value = scaled_score(scores[(u64)row * count + column], scales + 2 * row);
    u32 reached = guide[guide_entry(value)];
    while (reached < cut_count && cuts[reached] <= value) ++reached;
    const u64 share = value < 0 ? share_below : share_above;
    if (local_count == 0) {
      atom_add(&shares[reached], share);
    } else if ((atomic_add(&low_words[reached], (u32)share) + share) >> 32 != 0) {
      atomic_inc(&high_words[reached]);
    }
  }
  SYNC();
  EACH(i, local_count, GROUP) atom_add(&shares[i], upsample(high_words[i], low_words[i]));
}
