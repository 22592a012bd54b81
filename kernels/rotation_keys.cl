// draw_rotations and rotate_genes: a batch of rotations, and every gene's sort key under each.
//
// Work      draw_rotations: an item per rotation. rotate_genes: an item per ITEM_ROTATIONS
//           rotations and the four genes that share a block of random words, so that each value
//           read serves several sums. Batches are padded to ITEM_ROTATIONS.
// Reads     coordinates in strips (shared/rotation.h), excess[gene]
// Writes    unit_vectors[rotation / ITEM_ROTATIONS][effect][dimension][rotation % ITEM_ROTATIONS],
//           keys[rotation][gene]
// Matches   RotationKeys on the host, bit for bit. No product may be fused with its sum.

__kernel void draw_rotations(u64 seed, u64 first, u32 count, u32 dimensions,
                             __global float* unit_vectors) {
  const u64 column = get_global_id(0);
  if (column >= count) return;
  const u64 slot = column % ITEM_ROTATIONS;
  draw_rotation(seed, first + column, EFFECTS, dimensions,
                unit_vectors + (column - slot) * EFFECTS * dimensions + slot, ITEM_ROTATIONS);
}

__kernel void rotate_genes(u64 seed, u64 first, u32 genes, u32 donors, u32 dimensions,
                           __global const float* restrict coordinates, float inverse_df,
                           __global const float* restrict excess,
                           __global const float4* restrict unit_vectors,
                           __global u32* restrict keys) {
  // Neighbouring groups take the same genes, whose coordinates then stay in the cache.
  const u64 first_column = get_global_id(0) * ITEM_ROTATIONS;
  const u32 panel = get_global_id(1) / STRIP;
  const u32 place = get_global_id(1) % STRIP;
  if (panel * PANEL >= genes) return;
  coordinates += (u64)panel * PANEL * dimensions + place;
  unit_vectors += first_column / 4 * EFFECTS * dimensions;

  float effects[ITEM_ROTATIONS][4];
  float others[ITEM_ROTATIONS][4];
  for (u32 effect = 0; effect < EFFECTS; ++effect) {
    UNROLLED(i, ITEM_ROTATIONS) UNROLLED(strip, 4) {
      others[i][strip] = effect == 0 ? 0 : others[i][strip] + effects[i][strip] * effects[i][strip];
      effects[i][strip] = 0;
    }
    for (u32 d = 0; d < dimensions; ++d) {
      float factors[ITEM_ROTATIONS];
      UNROLLED(i, ITEM_ROTATIONS / 4) vstore4(*unit_vectors++, i, factors);
      UNROLLED(strip, 4) {
        const float coordinate = coordinates[(strip * dimensions + d) * STRIP];
        UNROLLED(i, ITEM_ROTATIONS) effects[i][strip] += factors[i] * coordinate;
      }
    }
  }

  excess += first_donor(panel, donors, genes);
  const u32 first_gene = panel * PANEL + place;
  keys += first_column * genes + first_gene;
  UNROLLED(i, ITEM_ROTATIONS) {
    const RandomBlock words = donor_words(seed, first + first_column + i, panel, place);
    UNROLLED(strip, 4) {
      const float added = excess[donor_of(words.word[strip], donors)];
      const u32 key = JOINT ? key_of_joint(effects[i][strip], others[i][strip], inverse_df, added)
                            : key_of_rotated(effects[i][strip], inverse_df, added);
      if (first_gene + strip * STRIP < genes) keys[strip * STRIP] = key;
    }
    keys += genes;
  }
}
