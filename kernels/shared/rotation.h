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

// Writes a uniform unit vector to rotation[dimension * stride]: normal deviates by Marsaglia's
// polar method, divided by their length. This is done once for all genes, so it can afford doubles,
// whose division and square root are correctly rounded everywhere.
SHARED void draw_rotation(u64 seed, u64 index, u32 dimensions, GLOBAL float* rotation, u32 stride) {
  RandomStream stream = open_stream(seed, FOR_ROTATIONS, index);
  double squares = 0;
  for (u32 d = 0; d < dimensions;) {
    double point[2];
    for (u32 i = 0; i < 2; ++i) point[i] = 2 * next_fraction(&stream) - 1;
    const double radius_squared = point[0] * point[0] + point[1] * point[1];
    if (radius_squared >= 1) continue;
    const double factor = sqrt(-2 * portable_log(radius_squared) / radius_squared);
    for (u32 i = 0; i < 2 && d < dimensions; ++i, ++d) {
      const float deviate = (float)(point[i] * factor);
      rotation[d * stride] = deviate;
      squares += (double)deviate * deviate;
    }
  }
  const double length = sqrt(squares);
  for (u32 d = 0; d < dimensions; ++d)
    rotation[d * stride] = to_coordinate(rotation[d * stride] / length);
}

// Word w of this block chooses the donor of gene panel * PANEL + w * STRIP + place.
SHARED RandomBlock donor_words(u64 seed, u64 index, u32 panel, u32 place) {
  return philox(seed, panel * STRIP + place, FOR_EXCESS, index);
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

// `inverse_df` is 0 for infinite degrees of freedom.
SHARED u32 key_of_rotated(float effect, float inverse_df, float excess) {
  // Rounding can leave nothing of the variance, if a rotation points along the gene.
  const float least_variance = 0x1p-22F;
  const float variance = 1.0F - effect * effect * inverse_df;
  const float t = effect * inverse_root(variance > least_variance ? variance : least_variance);
  return key_of_float(t + excess);
}
