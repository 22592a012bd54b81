// A batch of rotations and of donors, and every gene's sort key under each.
//
// Work      draw_rotations: an item per rotation. draw_donors: one per rotation and panel.
//           rotate_genes: one per ITEM_ROTATIONS rotations and a place in each of a panel's strips,
//           so that each value read serves several sums. Batches are padded to ITEM_ROTATIONS.
// Reads     coordinates in strips (shared/rotation.h), excess[gene]
// Writes    unit_vectors[rotation / ITEM_ROTATIONS][effect][dimension][rotation % ITEM_ROTATIONS],
//           donors[rotation][strip], keys[rotation][gene]
// Matches   RotationKeys on the host, bit for bit. No product may be fused with its sum.

__kernel void draw_rotations(u64 seed, u64 first, u32 count, u32 dimensions,
                             __global float* unit_vectors) {
  const u64 column = get_global_id(0);
  if (column >= count) return;
  const u64 slot = column % ITEM_ROTATIONS;
  draw_rotation(seed, first + column, EFFECTS, dimensions,
                unit_vectors + (column - slot) * EFFECTS * dimensions + slot, ITEM_ROTATIONS);
}

__kernel void draw_donors(u64 seed, u64 first, u32 genes, u32 span, __global u32* donors) {
  const u64 column = get_global_id(0);
  const u32 panel = get_global_id(1);
  const u32 panels = (genes + PANEL - 1) / PANEL;
  if (panel >= panels) return;
  const RandomBlock words = donor_words(seed, first + column, panel);
  UNROLLED(strip, 4)
  donors[(column * panels + panel) * 4 + strip] =
      first_donor(panel, span, genes) + donor_of(words.word[strip], span);
}

__kernel void rotate_genes(u32 genes, u32 dimensions, __global const uint4* restrict donors,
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

  excess += place;
  const u32 panels = (genes + PANEL - 1) / PANEL;
  const u32 first_gene = panel * PANEL + place;
  keys += first_column * genes + first_gene;
  UNROLLED(i, ITEM_ROTATIONS) {
    u32 starts[4];
    vstore4(donors[(first_column + i) * panels + panel], 0, starts);
    UNROLLED(strip, 4) {
      const float added = excess[starts[strip]];
      const float effect = effects[i][strip];
      const float squares = JOINT ? effect * effect + others[i][strip] : effect * effect;
      const float factor = inverse_root(variance_left(squares, inverse_df));
      const u32 key = JOINT ? key_of_joint(effect, others[i][strip], factor, added)
                            : key_of_rotated(effect, factor, added);
      if (first_gene + strip * STRIP < genes) keys[strip * STRIP] = key;
    }
    keys += genes;
  }
}
