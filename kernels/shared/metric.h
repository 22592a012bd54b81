// A gene's ranking metric from its sums over the samples, and the sort key and weight made of it.

// The values of permsea::Metric.
#define SIGNAL_TO_NOISE 0U
#define T_TEST 1U
#define DIFFERENCE 2U
#define RATIO 3U
#define LOG2_RATIO 4U
#define PEARSON 5U
#define SPEARMAN 6U

// Expression is stored as [tile][sample][gene in tile], centred, with NaN where missing.
#define TILE 16U

// What no labeling changes, over a gene's present values x. Stored as [tile][field][gene in tile].
typedef struct {
  double centre;  // what was subtracted from each value
  double sum;
  double squares;
  double count;
} GeneTotals;

SHARED GeneTotals totals_of_gene(GLOBAL const double* tile, u64 lane) {
  const GeneTotals totals = {tile[lane], tile[TILE + lane], tile[2 * TILE + lane],
                             tile[3 * TILE + lane]};
  return totals;
}

// Over the same values and their labels y, added in sample order. A class label is 1 or 0.
typedef struct {
  double xy;
  double second;  // of x * x * y for a class metric, of y * y for a correlation
  double y;
} LabelSums;

// What depends on a class's size alone, and so is the same for every gene without missing values.
typedef struct {
  double count;  // 1 for an empty class
  double per_sample;
  double per_freedom;  // 0 for a class of one
  double exists;       // 1 or 0
} ClassSize;

SHARED ClassSize class_size(double samples) {
  const double count = larger(samples, 1.0);
  const ClassSize size = {count, 1 / count, smaller(count - 1, 1.0) / larger(count - 1, 1.0),
                          smaller(samples, 1.0)};
  return size;
}

// Broad's standard deviation: at least a fifth of the mean, or 0.2 if the mean is about zero.
SHARED double floored_deviation(double centre, double sum, double squares, ClassSize size) {
  const double offset = sum * size.per_sample;
  const double variance = (squares - sum * offset) * size.per_freedom;
  const double mean = fabs(centre + offset);
  return larger(sqrt(fabs(variance)), 0.2 * (mean <= 1e-9 ? 1.0 : mean));
}

SHARED double class_metric(u32 metric, GeneTotals gene, LabelSums sums, ClassSize a, ClassSize b) {
  const double sum_b = gene.sum - sums.xy;
  double value = (sums.xy * b.count - sum_b * a.count) * (a.per_sample * b.per_sample);
  if (metric == SIGNAL_TO_NOISE || metric == T_TEST) {
    const double sd_a = floored_deviation(gene.centre, sums.xy, sums.second, a);
    const double sd_b = floored_deviation(gene.centre, sum_b, gene.squares - sums.second, b);
    value /= metric == T_TEST ? sqrt(sd_a * sd_a * a.per_sample + sd_b * sd_b * b.per_sample)
                              : sd_a + sd_b;
  } else if (metric == RATIO || metric == LOG2_RATIO) {
    // Means are positive, but centring can round a tiny one to zero.
    const double mean_a = larger(gene.centre + sums.xy / a.count, 1e-150);
    const double mean_b = larger(gene.centre + sum_b / b.count, 1e-150);
    value = metric == RATIO ? mean_a / mean_b : portable_log(mean_a / mean_b) * (1 / LN_2);
  }
  return value * (a.exists * b.exists);
}

SHARED double correlation(GeneTotals gene, LabelSums sums) {
  const double spread_x = gene.count * gene.squares - gene.sum * gene.sum;
  const double spread_y = gene.count * sums.second - sums.y * sums.y;
  const double spreads = spread_y > 1e-13 * gene.count * sums.second ? spread_x * spread_y : 0.0;
  const double value = (gene.count * sums.xy - gene.sum * sums.y) / sqrt(larger(spreads, 1e-300));
  return spreads > 0 ? value : 0.0;
}

SHARED double metric_of(u32 metric, GeneTotals gene, LabelSums sums) {
  return metric >= PEARSON ? correlation(gene, sums)
                           : class_metric(metric, gene, sums, class_size(sums.y),
                                          class_size(gene.count - sums.y));
}

// Spearman's sums for a gene with missing values: the labels are ranked anew among the samples that
// it has. holders[i] is the sample that holds labels[i].
SHARED LabelSums reranked_sums(GLOBAL const double* values, GLOBAL const double* labels,
                               GLOBAL const u32* holders, u32 samples) {
  LabelSums sums = {0, 0, 0};
  double ranked = 0;
  double tied = 0;
  double tied_x = 0;
  for (u32 i = 0; i < samples; ++i) {
    const double x = values[(u64)holders[i] * TILE];
    tied += x == x ? 1.0 : 0.0;
    tied_x += x == x ? x : 0.0;
    if (i + 1 < samples && labels[i + 1] == labels[i]) continue;
    const double rank = ranked + 0.5 * (tied + 1);
    sums.xy += tied_x * rank;
    sums.second += tied * rank * rank;
    sums.y += tied * rank;
    ranked += tied;
    tied = 0;
    tied_x = 0;
  }
  return sums;
}

#define KEY_OF_ZERO 0x7fffffffU

// Ascending keys are descending values.
SHARED u32 key_of_float(float value) {
  const i32 bits = (i32)bits_of_float(value);
  const i32 size = bits & 0x7fffffff;
  // Devices differ on subnormal floats, and infinity would have no weight.
  const i32 is_normal = -(i32)(size >= 0x02000000);
  const i32 bounded = size < 0x7e000000 ? size : 0x7e000000;
  return KEY_OF_ZERO - (u32)((bounded ^ bits >> 31) & is_normal);
}

// Metrics are ranked at single precision. `scale` brings them into its range.
SHARED u32 key_of_metric(double metric, double scale) {
  return key_of_float((float)(metric * scale));
}

SHARED double magnitude_of_key(u32 key) {
  return float_of_bits(key >> 31 ? key & 0x7fffffffU : key ^ 0x7fffffffU);
}

// The largest magnitude in a list, from its first and last keys. Never zero.
SHARED double largest_magnitude(u32 first, u32 last) {
  return larger(larger(magnitude_of_key(first), magnitude_of_key(last)), 1e-37);
}

// magnitude^exponent as an integer of at most `full`, a power of two up to 2^30. Zero only for
// zero.
SHARED u32 weight_of_key(u32 key, double largest, double exponent, double full) {
  if (exponent == 0) return 1;
  const double magnitude = magnitude_of_key(key);
  double part = magnitude * two_to(-1 - exponent_of(largest));
  if (exponent == 2) {
    part *= part;
  } else if (exponent != 1) {
    part = portable_pow(magnitude * (1 / largest), exponent);
  }
  const u32 weight = (u32)(i32)(part * full + 0.5);
  return weight == 0 && key != KEY_OF_ZERO ? 1 : weight;
}
