// Labeling number `index` of the samples.
//
// Samples are ordered by block. An arrangement gives each sample an index into `labels`, which
// ascend; the first arrangement ascends within each block.

SHARED void shuffle_block(RandomStream* stream, GLOBAL u32* block, u32 size) {
  for (u32 left = size; left > 1; --left) {
    const u32 chosen = next_below(stream, left);
    const u32 moved = block[chosen];
    block[chosen] = block[left - 1];
    block[left - 1] = moved;
  }
}

// Makes an ascending block its arrangement number `index` of `count`, in lexicographic order.
SHARED void enumerate_block(GLOBAL const double* labels, GLOBAL u32* block, u32 size, u64 count,
                            u64 index) {
  for (u32 next = 0; next < size && count > 1; ++next) {
    const u32 left = size - next;
    u32 run = next;
    for (;;) {
      u32 equal = 1;
      while (run + equal < size && labels[block[run + equal]] == labels[block[run]]) ++equal;
      const u64 starting_so = count / left * equal + count % left * equal / left;
      if (index < starting_so) {
        count = starting_so;
        break;
      }
      index -= starting_so;
      run += equal;
    }
    const u32 chosen = block[run];
    for (; run > next; --run) block[run] = block[run - 1];
    block[next] = chosen;
  }
}

// With `exhaustive`, block b has block_counts[b] distinct arrangements and `index` numbers their
// combinations. Otherwise the labeling is random.
SHARED void arrange_labels(u64 seed, u64 index, bool exhaustive, GLOBAL const double* labels,
                           GLOBAL const u32* first_arrangement, GLOBAL const u32* block_offsets,
                           GLOBAL const u64* block_counts, u32 blocks, GLOBAL u32* arrangement) {
  for (u32 s = 0; s < block_offsets[blocks]; ++s) arrangement[s] = first_arrangement[s];
  RandomStream stream = open_stream(seed, FOR_LABELS, index);
  for (u32 b = 0; b < blocks; ++b) {
    GLOBAL u32* block = arrangement + block_offsets[b];
    const u32 size = block_offsets[b + 1] - block_offsets[b];
    if (exhaustive) {
      enumerate_block(labels, block, size, block_counts[b], index % block_counts[b]);
      index /= block_counts[b];
    } else {
      shuffle_block(&stream, block, size);
    }
  }
}
