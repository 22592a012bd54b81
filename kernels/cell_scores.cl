// The levels of gene sets in a block of cells, and how their control sets compare.
//
// Layout    tiles[tile][place][plane][TILE_CELLS]: the weights of one gene in a tile's cells fill
//           128 bytes, and a whole tile stays in the L2 cache while every set is summed from it.
// Method    A word holds two narrow weights or one wide one. Either way, `run` words can be added
//           with no carry out of a weight, and only then are they widened.
// Defines   PLANES, the weights of each gene; NARROW, 1 if they have 16 bits.
// Tunables  SLICES changes speed, never the result.
// Matches   engine/cpu/cell_scorer.cpp, bit for bit.

#if NARROW
typedef ushort Weight;
typedef uint Sum;
#define ITEM_CELLS 8
#else
typedef uint Weight;
typedef ulong Sum;
#define ITEM_CELLS 4
#endif
#define ROW_ITEMS 8
#define TILE_CELLS (ROW_ITEMS * ITEM_CELLS)

// fill_tiles: gives every gene of each cell the weight of a zero.
//
// Work      One item for each uint4 of a tile, and a row of groups for each tile.
// Reads     zero_weights[cell][plane], which covers whole tiles
__kernel void fill_tiles(__global const uint* zero_weights, uint places, __global uint4* tiles) {
  const uint index = get_global_id(0);
  const uint tile = get_global_id(1);
  if (index >= places * PLANES * ROW_ITEMS) return;
  const uint cell = tile * TILE_CELLS + index % ROW_ITEMS * ITEM_CELLS;
  __global const uint* const zero = zero_weights + cell * PLANES + index / ROW_ITEMS % PLANES;
#if NARROW
  const uint4 words = (uint4)(zero[0] | zero[1] << 16, zero[2] | zero[3] << 16,
                              zero[4] | zero[5] << 16, zero[6] | zero[7] << 16);
#else
  const uint4 words = (uint4)(zero[0], zero[PLANES], zero[2 * PLANES], zero[3 * PLANES]);
#endif
  tiles[(ulong)tile * places * PLANES * ROW_ITEMS + index] = words;
}

// scatter_weights: writes the weights of the genes that are not zero.
//
// Work      One group for each cell. A cell names no place twice.
__kernel void scatter_weights(__global const uint* offsets, __global const uint* entry_places,
                              __global const uint* weights, uint places, __global Weight* tiles) {
  const uint cell = get_group_id(0);
  __global Weight* const lane =
      tiles + (ulong)(cell / TILE_CELLS) * places * PLANES * TILE_CELLS + cell % TILE_CELLS;
  for (uint i = offsets[cell] + get_local_id(0); i < offsets[cell + 1]; i += get_local_size(0)) {
    for (uint plane = 0; plane < PLANES; ++plane)
      lane[(entry_places[i] * PLANES + plane) * TILE_CELLS] = (Weight)weights[i * PLANES + plane];
  }
}

typedef struct {
  __global const uint4* column;  // This item's cells, at the first place of its tile.
  __global const uint* members;
  __global const uint* bounds;  // Of this set.
  __global const ulong* scales;
  uint genes;
  uint run;
} SetInTile;

// Adds the levels of the up (0) or down (1) part of a set, with their sign. Each member is replaced
// by replacements[member * stride], unless `stride` is 0.
static inline void add_part(const SetInTile* set, uint part, __global const uint* replacements,
                            uint stride, int* levels) {
  const uint end = set->bounds[part + 1];
  uint i = set->bounds[part];
  if (i == end) return;
  Sum sums[PLANES][ITEM_CELLS] = {{0}};
  while (i < end) {
    uint4 words[PLANES];
#pragma unroll
    for (uint plane = 0; plane < PLANES; ++plane) words[plane] = 0;
    const uint stop = min(end, i + set->run);
#pragma unroll 4
    for (; i < stop; ++i) {
      const uint place = stride == 0 ? set->members[i] : replacements[set->members[i] * stride];
#pragma unroll
      for (uint plane = 0; plane < PLANES; ++plane)
        words[plane] += set->column[(place * PLANES + plane) * ROW_ITEMS];
    }
#pragma unroll
    for (uint plane = 0; plane < PLANES; ++plane) {
      const uint word[4] = {words[plane].x, words[plane].y, words[plane].z, words[plane].w};
#pragma unroll
      for (uint c = 0; c < ITEM_CELLS; ++c)
        sums[plane][c] += NARROW ? word[c / 2] >> (c % 2 * 16) & 0xffff : word[c % 4];
    }
  }
#pragma unroll
  for (uint c = 0; c < ITEM_CELLS; ++c) {
#if PLANES == 1
    const int level = level_of_share(sums[0][c], set->scales[part]);
#else
    const int level =
        level_of_walk(sums[0][c], sums[1][c], sums[2][c], set->scales[part], set->genes);
#endif
    levels[c] += part == 0 ? level : -level;
  }
}

static inline void set_levels(const SetInTile* set, __global const uint* replacements, uint stride,
                              int* levels) {
#pragma unroll
  for (uint c = 0; c < ITEM_CELLS; ++c) levels[c] = 0;
  for (uint part = 0; part < 2; ++part) add_part(set, part, replacements, stride, levels);
}

// Writes the sum of `value` over the slices.
static inline void reduce(ulong value, __local ulong* shares, __global ulong* total) {
  const uint item = get_local_id(0);
  shares[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < ROW_ITEMS) {
    for (uint slice = 1; slice < SLICES; ++slice) value += shares[slice * ROW_ITEMS + item];
    *total = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// score_cells
//
// Work      One group for each set and tile. Its items are ROW_ITEMS across the tile's cells by
//           SLICES across the controls.
// Reads     replacements[member][stride]  the place that each control puts for a member
// Writes    levels[cell][set], and tallies[cell][set] as ControlTally, for whole tiles
// Range     A gap is below 2^27, and there are at most 2^10 controls, so squares add up in a ulong.
__kernel __attribute__((reqd_work_group_size(ROW_ITEMS * SLICES, 1, 1))) void score_cells(
    __global const uint4* restrict tiles, uint places, __global const uint* restrict members,
    __global const uint* restrict bounds, __global const ulong* restrict scales, uint genes,
    uint run, __global const uint* restrict replacements, uint stride, uint controls,
    __global int* restrict levels, __global ulong* restrict tallies) {
  __local ulong shares[ROW_ITEMS * SLICES];
  const uint number = get_group_id(0);
  const uint tile = get_group_id(1);
  const uint across = get_local_id(0) % ROW_ITEMS;
  const uint slice = get_local_id(0) / ROW_ITEMS;
  const SetInTile set = {tiles + (ulong)tile * places * PLANES * ROW_ITEMS + across,
                         members,
                         bounds + 2 * number,
                         scales + 2 * number,
                         genes,
                         run};

  int observed[ITEM_CELLS];
  set_levels(&set, replacements, 0, observed);
  long gaps[ITEM_CELLS] = {0};
  ulong squares[ITEM_CELLS] = {0};
  uint sides[ITEM_CELLS] = {0};  // Controls above in the low half, and below in the high half.
  for (uint control = slice; control < controls; control += SLICES) {
    int drawn[ITEM_CELLS];
    set_levels(&set, replacements + control, stride, drawn);
#pragma unroll
    for (uint c = 0; c < ITEM_CELLS; ++c) {
      const int gap = drawn[c] - observed[c];
      gaps[c] += gap;
      squares[c] += (long)gap * gap;
      sides[c] += gap > 0 ? 1 : gap < 0 ? 1 << 16 : 0;
    }
  }

#pragma unroll
  for (uint c = 0; c < ITEM_CELLS; ++c) {
    const ulong at =
        (ulong)(tile * TILE_CELLS + across * ITEM_CELLS + c) * get_num_groups(0) + number;
    if (slice == 0) levels[at] = observed[c];
    reduce(gaps[c], shares, tallies + 3 * at);
    reduce(squares[c], shares, tallies + 3 * at + 1);
    reduce((ulong)(sides[c] >> 16) << 32 | (sides[c] & 0xffff), shares, tallies + 3 * at + 2);
  }
}
