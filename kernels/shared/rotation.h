// Rotation number `index` of the genes' effects and residuals, and the sort keys under it.
//
// A gene is a vector v, scaled on the host so that under the unit vector r its moderated t is
// b / sqrt(1 - b^2 / df), where b = r . v and df is the prior and residual degrees of freedom.
//
// Everything that is done for each gene is a float addition or multiplication, never fused, and b
// is summed in order of dimension. Devices round those alike; they do not agree on division or
// square roots. They may also flush subnormals, so every input is zero or at least LEAST_COORDINATE
// in size, and then no subnormal can reach a key.

#define LEAST_COORDINATE 0x1p-40
#define LARGEST_COORDINATE 0x1p40

// Coordinates are stored as [gene / STRIP][dimension][gene % STRIP]. A block of random words serves
// one place in each of four neighbouring strips, so the genes are padded to whole panels of four.
#define STRIP 32U
#define PANEL (4 * STRIP)

SHARED float to_coordinate(double value) {
  const double bounded = larger(smaller(value, LARGEST_COORDINATE), -LARGEST_COORDINATE);
  return fabs(bounded) < LEAST_COORDINATE ? 0.0F : (float)bounded;
}

// Normal deviates by Marsaglia's polar method. Returns the sum of their squares.
SHARED double draw_deviates(RandomStream* stream, u32 dimensions, GLOBAL float* vector,
                            u32 stride) {
  double squares = 0;
  for (u32 d = 0; d < dimensions;) {
    double point[2];
    for (u32 i = 0; i < 2; ++i) point[i] = 2 * next_fraction(stream) - 1;
    const double radius_squared = point[0] * point[0] + point[1] * point[1];
    if (radius_squared >= 1) continue;
    const double factor = sqrt(-2 * portable_log(radius_squared) / radius_squared);
    for (u32 i = 0; i < 2 && d < dimensions; ++i, ++d) {
      const float deviate = (float)(point[i] * factor);
      vector[d * stride] = deviate;
      squares += (double)deviate * deviate;
    }
  }
  return squares;
}

// Writes `effects` uniform unit vectors at right angles to rotation[effect][dimension * stride].
// This is done once for all genes, so it can afford doubles, whose division and square root are
// correctly rounded everywhere.
SHARED void draw_rotation(u64 seed, u64 index, u32 effects, u32 dimensions, GLOBAL float* rotation,
                          u32 stride) {
  RandomStream stream = open_stream(seed, FOR_ROTATIONS, index);
  for (u32 effect = 0; effect < effects; ++effect) {
    GLOBAL float* own = rotation + (u64)effect * dimensions * stride;
    double squares = draw_deviates(&stream, dimensions, own, stride);
    for (GLOBAL const float* earlier = rotation; earlier != own;
         earlier += (u64)dimensions * stride) {
      double along = 0;
      for (u32 d = 0; d < dimensions; ++d) along += (double)own[d * stride] * earlier[d * stride];
      squares = 0;
      for (u32 d = 0; d < dimensions; ++d) {
        own[d * stride] = to_coordinate(own[d * stride] - along * earlier[d * stride]);
        squares += (double)own[d * stride] * own[d * stride];
      }
    }
    const double length = sqrt(squares);
    for (u32 d = 0; d < dimensions; ++d) own[d * stride] = to_coordinate(own[d * stride] / length);
  }
}

// Word w of this block chooses the donor of the first gene of the panel's strip w. The strip's
// other genes take the donors that follow. The host puts the genes in an order that makes those
// unrelated.
SHARED RandomBlock donor_words(u64 seed, u64 index, u32 panel) {
  return philox(seed, panel, FOR_EXCESS, index);
}

// The genes of a panel draw from `span` neighbouring ones, of which this is the first.
SHARED u32 first_donor(u32 panel, u32 span, u32 genes) {
  const i32 first = (i32)(panel * PANEL + PANEL / 2) - (i32)(span / 2);
  const i32 last = (i32)(genes - span);
  return first < 0 ? 0 : first < last ? first : last;
}

// The gene whose excess is added. Each has the same chance to within genes / 2^32 of it, which is
// too close to be worth a rejection step.
SHARED u32 donor_of(u32 word, u32 genes) { return (u32)((u64)word * genes >> 32); }

// 1 / sqrt(x) for a positive normal x, to within 2e-7 of it. Halving and negating the exponent
// guesses it within 4 %, and each of Newton's steps doubles the correct digits.
SHARED float inverse_root(float x) {
  const float half_x = 0.5F * x;
  float y = float_of_bits(0x5f375a86U - (bits_of_float(x) >> 1));
  y *= 1.5F - half_x * y * y;
  y *= 1.5F - half_x * y * y;
  return y * (1.5F - half_x * y * y);
}

// What the effects, whose squares add up to `squares`, leave of the variance. Its inverse root is
// the factor that turns an effect into a t. `inverse_df` is 0 for infinite degrees of freedom.
SHARED float variance_left(float squares, float inverse_df) {
  // Rounding can leave nothing of the variance, if a rotation points along the gene.
  const float least_variance = 0x1p-22F;
  const float variance = 1.0F - squares * inverse_df;
  return variance > least_variance ? variance : least_variance;
}

SHARED u32 key_of_rotated(float effect, float factor, float excess) {
  return key_of_float(effect * factor + excess);
}

// Ranks by F, whose last effect gets the excess. `others` is the sum of the others' squares. The
// constant absorbs any square that some device would flush to zero.
SHARED u32 key_of_joint(float effect, float others, float factor, float excess) {
  const float t = effect * factor + excess;
  return key_of_float(0x1p-40F + t * t + others * factor * factor);
}

// A null list of a screen sums some control cells, whose values are bytes. `offset` is 256 times
// the sum's mean.
SHARED u32 key_of_cells(u32 sum, i32 offset, float scale, float excess) {
  return key_of_float((float)((i32)(256 * sum) - offset) * scale + excess);
}
