// draw_cells and sum_cells: a batch of draws of control cells, and every gene's sort key under
// each.
//
// Work      draw_cells: an item per draw. sum_cells: an item per draw and word of four genes.
// Reads     values[cell][word], and offsets, scales and excess by gene
// Writes    cells[draw][i], keys[draw][gene]
// Matches   CellKeys on the host, bit for bit. No product may be fused with its sum.

__kernel void draw_cells(u64 seed, u64 first, u32 count, u32 drawn, u32 pool, __global u32* cells) {
  const u64 column = get_global_id(0);
  if (column >= count) return;
  RandomStream stream = open_stream(seed, FOR_CELLS, first + column);
  for (u32 i = 0; i < drawn; ++i) cells[column * drawn + i] = next_below(&stream, pool);
}

__kernel void sum_cells(u64 seed, u64 first, u32 genes, u32 words, u32 drawn, u32 donors,
                        __global const u32* restrict values, __global const i32* restrict offsets,
                        __global const float* restrict scales,
                        __global const float* restrict excess, __global const u32* restrict cells,
                        __global u32* restrict keys) {
  const u64 column = get_global_id(0);
  const u32 word = get_global_id(1);
  if (word >= words) return;
  cells += column * drawn;
  u32 sums[4] = {0, 0, 0, 0};
  // Two genes share a sum of 32 bits, for as long as neither can overflow.
  for (u32 i = 0; i < drawn;) {
    u32 even = 0;
    u32 odd = 0;
#pragma unroll 8
    for (const u32 end = min(i + 256, drawn); i < end; ++i) {
      const u32 four = values[(u64)cells[i] * words + word];
      even += four & 0x00ff00ffU;
      odd += four >> 8 & 0x00ff00ffU;
    }
    sums[0] += even & 0xffffU;
    sums[1] += odd & 0xffffU;
    sums[2] += even >> 16;
    sums[3] += odd >> 16;
  }
  const RandomBlock random = philox(seed, word, FOR_EXCESS, first + column);
  UNROLLED(j, 4) {
    const u32 gene = 4 * word + j;
    const float added = donors > 0 ? excess[donor_of(random.word[j], donors)] : 0;
    if (gene < genes)
      keys[column * genes + gene] = key_of_cells(sums[j], offsets[gene], scales[gene], added);
  }
}
