// Importance sampling of a rare score: draws one gene set from a distribution that makes the score
// common, and weighs it by how much likelier that made it. docs/internals/method.md derives it.
//
// Positions count from the end of the list that the event's sign points to.

// Most hits drawn from one stretch of the list, which is sized to expect at most HITS_EXPECTED.
#define HITS_AT_MOST 32U
#define HITS_EXPECTED 5.0

// Neighbouring genes of nearly equal weight.
typedef struct {
  double weight;  // their mean
  u64 end;
} WeightBand;

// A gene's log odds of being drawn are base + slope * weight, with one pair for positions before
// `cut` (0) and one for the rest (1).
typedef struct {
  double base[2];
  double slope[2];
  double hits;            // expected, if genes were drawn independently
  double log_normaliser;  // about the log of the sum, over all sets, of their product of odds
  double share;           // of the samples
  u64 cut;
} Tilt;

// "A random set of `size` scores at least as far from zero as `score`."
typedef struct {
  u64 seed;
  u64 first_weight;  // where its list starts in the weights
  double log_subsets;
  u32 genes;
  u32 size;
  i32 score;
  u32 alternative;
  u32 attempt;
  u32 first_band;
  u32 first_tilt;
  u32 tilts;
} RareEvent;

#define LOG_OF_NOTHING (-1e300)

// A positive number that may leave the range of a double: mantissa * 2^exponent.
typedef struct {
  double mantissa;
  i32 exponent;
} Product;

SHARED void multiply(Product* product, double factor) {
  const double value = product->mantissa * factor;
  const i32 exponent = exponent_of(value);
  product->mantissa = value * two_to(-exponent);
  product->exponent += exponent;
}

SHARED double tilted_odds(double base, double slope, double weight) {
  return portable_exp(larger(smaller(base + slope * weight, 20.0), -40.0));
}

// Draws how many of `wanted` hits fall among the next `width` genes, given `later` genes after
// them that expect `later_hits`. Multiplies `ratio` by the ways to place them over the chance of
// that count. Returns NO_DRAW if the set cannot be completed.
SHARED u32 draw_count(RandomStream* stream, u32 width, double odds, u32 wanted, u32 later,
                      double later_hits, Product* ratio) {
  const u32 least = (u32)larger((double)wanted - later, 0.0);
  u32 most = wanted < width ? wanted : width;
  most = most < least + HITS_AT_MOST ? most : least + HITS_AT_MOST;
  if (least > most) return NO_DRAW;

  // The later genes are modelled as alike, which steers the total towards the set's size.
  const double expected = smaller(larger(later_hits, 1e-6), later - 1e-6);
  const double pull = odds * (later - expected) / expected;
  double terms[HITS_AT_MOST + 1];
  double term = 1;
  double sum = 1;
  terms[0] = 1;
  u32 last = least;
  while (last < most && term > 1e-7 * sum) {
    const u32 left = wanted - last;
    term *= smaller(pull * (width - last) * left / ((last + 1.0) * (later - left + 1)), 1e8);
    sum += term;
    terms[++last - least] = term;
  }
  u32 count = least;
  double passed = next_fraction(stream) * sum - 1;
  while (count < last && passed > 0) passed -= terms[++count - least];
  multiply(ratio, sum / terms[count - least]);
  return count;
}

// Floyd's uniform choice of `count` among `width` positions from `start`, stored ascending.
// Multiplies `ratio` by the number of such choices.
SHARED void place_hits(RandomStream* stream, u32 start, u32 width, u32 count, GLOBAL u32* hits,
                       u64 stride, Product* ratio) {
  for (u32 placed = 0; placed < count; ++placed) {
    const u32 choices = width - count + placed + 1;
    u32 position = start + next_below(stream, choices);
    u32 slot = placed;
    while (slot > 0 && hits[(slot - 1) * stride] > position) --slot;
    if (slot > 0 && hits[(slot - 1) * stride] == position) {
      position = start + choices - 1;
      slot = placed;
    }
    for (u32 i = placed; i > slot; --i) hits[i * stride] = hits[(i - 1) * stride];
    hits[slot * stride] = position;
    multiply(ratio, choices / (placed + 1.0));
  }
}

// Returns the log of one over the chance of the set that it drew, or LOG_OF_NOTHING.
SHARED double draw_tilted_set(RandomStream* stream, RareEvent event, GLOBAL const WeightBand* band,
                              GLOBAL const Tilt* tilt, GLOBAL u32* hits, u64 stride) {
  Product ratio = {1, 0};
  double later_hits = tilt->hits;
  u32 drawn = 0;
  for (u32 start = 0; drawn < event.size;) {
    if (start == band->end) ++band;
    const u32 side = start < tilt->cut ? 0 : 1;
    const u32 end = (u32)(side == 0 && tilt->cut < band->end ? tilt->cut : band->end);
    const double odds = tilted_odds(tilt->base[side], tilt->slope[side], band->weight);
    const double chance = odds / (1 + odds);
    const u32 width = (u32)smaller(end - start, HITS_EXPECTED / chance);
    later_hits -= width * chance;
    const u32 count = draw_count(stream, width, odds, event.size - drawn,
                                 event.genes - start - width, later_hits, &ratio);
    if (count == NO_DRAW) return LOG_OF_NOTHING;
    place_hits(stream, start, width, count, hits + drawn * stride, stride, &ratio);
    drawn += count;
    start += width;
  }
  return portable_log(ratio.mantissa) + ratio.exponent * LN_2;
}

// The log of the set's likelihood under tilt `own` over its likelihood under the mixture. Tilts
// are in order of their cuts.
SHARED double log_responsibility(RareEvent event, GLOBAL const Tilt* tilts, u32 own,
                                 GLOBAL const double* weights, GLOBAL const u32* hits, u64 stride) {
  double total = 0;
  for (u32 j = 0; j < event.size; ++j) total += weights[hits[j * stride]];
  double own_log = 0;
  double best_log = LOG_OF_NOTHING;
  double mixture = 0;  // over e^best_log
  double before = 0;
  u32 passed = 0;
  for (u32 t = 0; t < event.tilts; ++t) {
    GLOBAL const Tilt* tilt = tilts + t;
    for (; passed < event.size && hits[passed * stride] < tilt->cut; ++passed) {
      before += weights[hits[passed * stride]];
    }
    const double likelihood = passed * tilt->base[0] + before * tilt->slope[0] +
                              (event.size - passed) * tilt->base[1] +
                              (total - before) * tilt->slope[1] - tilt->log_normaliser;
    const double shrink = portable_exp(-fabs(likelihood - best_log));
    mixture =
        likelihood > best_log ? mixture * shrink + tilt->share : mixture + shrink * tilt->share;
    best_log = larger(likelihood, best_log);
    if (t == own) own_log = likelihood;
  }
  return own_log - best_log - portable_log(mixture);
}

// The log of an unbiased estimate of the event's probability, from sample number `sample`.
// `hits` is scratch for event.size positions, `stride` apart.
SHARED double sample_rare_event(RareEvent event, u32 sample, GLOBAL const double* all_weights,
                                GLOBAL const WeightBand* all_bands, GLOBAL const Tilt* all_tilts,
                                GLOBAL u32* hits, u64 stride) {
  GLOBAL const double* weights = all_weights + event.first_weight;
  GLOBAL const Tilt* tilts = all_tilts + event.first_tilt;
  RandomStream stream =
      open_stream(event.seed, FOR_TILTED_SETS | event.attempt << 4 | event.size << 8,
                  (u64)(u32)event.score << 32 | sample);
  u32 own = 0;
  double passed = next_fraction(&stream) - tilts[0].share;
  while (own + 1 < event.tilts && passed > 0) passed -= tilts[++own].share;

  const double log_ratio =
      draw_tilted_set(&stream, event, all_bands + event.first_band, tilts + own, hits, stride);
  if (log_ratio == LOG_OF_NOTHING) return LOG_OF_NOTHING;
  const i32 score = score_of_hits(weights, event.genes, hits, stride, event.size,
                                  event.alternative == TWO_SIDED ? TWO_SIDED : GREATER);
  if (score < fabs((double)event.score)) return LOG_OF_NOTHING;
  return log_ratio - event.log_subsets +
         log_responsibility(event, tilts, own, weights, hits, stride);
}
