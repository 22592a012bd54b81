#include "nulls/common/experiment.hpp"

#include <algorithm>
#include <limits>

#include "core/parallel.hpp"
#include "core/tally.hpp"
#include "study/vectors.hpp"

namespace permsea::nulls {
namespace {

constexpr u64 countless = std::numeric_limits<u64>::max();

u64 bounded(u128 count) { return count > u64{1} << 62 ? countless : u64(count); }

/// Replaces the values that are not NaN by their ranks, with ties averaged.
void to_ranks(std::vector<double>& values) {
  std::vector<std::pair<double, u32>> sorted;
  for (u32 i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) sorted.emplace_back(values[i], i);
  }
  std::sort(sorted.begin(), sorted.end());
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].first == sorted[first].first) ++end;
    for (std::size_t i = first; i < end; ++i)
      values[sorted[i].second] = 0.5 * double(first + end + 1);
  }
}

/// Subtracts a middle value and returns it. That avoids cancellation as the mean would, and unlike
/// the mean it leaves integers, and repeats of itself, exact.
double centre(std::vector<double>& values) {
  std::vector<double> present;
  std::ranges::copy_if(values, std::back_inserter(present), study::is_present);
  if (present.empty()) return 0;
  const auto middle = present.begin() + (present.size() - 1) / 2;
  std::nth_element(present.begin(), middle, present.end());
  for (double& value : values) value -= *middle;
  return *middle;
}

/// For a correlation, which no shift or scale changes.
void standardise(std::vector<double>& values, Metric metric) {
  if (metric == Metric::spearman) to_ranks(values);
  centre(values);
  double largest = 1e-300;
  for (const double value : values) largest = larger(fabs(value), largest);
  for (double& value : values) value *= two_to(-std::min(exponent_of(largest), 1022));
}

/// The true labels, with the samples in block order, and their arrangement (shared/labels.h).
struct TrueLabels {
  explicit TrueLabels(const Contrast& contrast) {
    const auto order =
        study::order_by(contrast.blocks.size(), [&](u32 i) { return contrast.blocks[i]; });
    samples = picked(contrast.samples, order);
    blocks = picked(contrast.blocks, order);
    labels = picked(contrast.labels, order);
    if (is_correlation(contrast.metric)) standardise(labels, contrast.metric);
    holders = study::order_by(labels.size(), [&](u32 i) { return labels[i]; });
  }
  std::vector<u32> samples, blocks, holders;
  std::vector<double> labels;
};

void lay_out_labels(const TrueLabels& truth, Experiment& experiment) {
  const u32 samples = truth.samples.size();
  std::vector<u32>& arrangement = experiment.first_arrangement;
  arrangement.resize(samples);
  for (u32 i = 0; i < samples; ++i) {
    const double label = truth.labels[truth.holders[i]];
    experiment.labels.push_back(label);
    experiment.complete.y += label;
    experiment.complete.second += label * label;
    arrangement[truth.holders[i]] = i;
  }
  experiment.block_offsets = {0};
  for (u32 first = 0, end = 0; first < samples; first = end) {
    while (end < samples && truth.blocks[end] == truth.blocks[first]) ++end;
    std::sort(arrangement.begin() + first, arrangement.begin() + end);
    u64 count = 1;  // a multinomial coefficient, built one sample at a time
    for (u32 i = first + 1, equal = 1; i < end && count != countless; ++i) {
      equal = experiment.labels[arrangement[i]] == experiment.labels[arrangement[i - 1]] ? equal + 1
                                                                                         : 1;
      count = bounded(u128{count} * (i - first + 1) / equal);
    }
    experiment.block_offsets.push_back(end);
    experiment.block_counts.push_back(count);
  }
}

void lay_out_gene(std::vector<double>& values, std::size_t gene, Experiment& experiment) {
  GeneTotals totals = {};
  if (is_correlation(experiment.metric)) {
    standardise(values, experiment.metric);
  } else {
    totals.centre = centre(values);
  }
  const std::size_t first = gene / TILE * TILE;
  double* column = &experiment.values[first * values.size() + gene % TILE];
  for (std::size_t s = 0; s < values.size(); ++s) {
    column[s * TILE] = values[s];
    if (std::isnan(values[s])) continue;
    totals.sum += values[s];
    totals.squares += values[s] * values[s];
    totals.count += 1;
  }
  const double fields[4] = {totals.centre, totals.sum, totals.squares, totals.count};
  for (u32 i = 0; i < 4; ++i) experiment.totals[first * 4 + i * TILE + gene % TILE] = fields[i];
}

}  // namespace

Experiment lay_out_experiment(const Study& study, const Contrast& contrast, unsigned threads) {
  const TrueLabels truth(contrast);
  Experiment experiment;
  experiment.metric = contrast.metric;
  lay_out_labels(truth, experiment);

  const std::size_t genes = contrast.genes.size();
  experiment.values.resize(round_up(genes, TILE) * experiment.samples());
  experiment.totals.resize(round_up(genes, TILE) * 4);
  parallel_for(ceil_div(genes, TILE), threads, [&](std::size_t tile, unsigned) {
    std::vector<double> values(experiment.samples());
    for (std::size_t gene = tile * TILE; gene < std::min(genes, (tile + 1) * TILE); ++gene) {
      const double* row = &study.expression[contrast.genes[gene] * study.samples.size()];
      for (std::size_t s = 0; s < values.size(); ++s) values[s] = row[truth.samples[s]];
      lay_out_gene(values, gene, experiment);
    }
  });
  experiment.has_missing = !std::ranges::all_of(experiment.values, study::is_present);
  return experiment;
}

std::vector<double> observed_metrics(const Experiment& experiment, const Contrast& contrast,
                                     unsigned threads) {
  const TrueLabels truth(contrast);
  const u32 samples = experiment.samples();
  const bool correlated = is_correlation(experiment.metric);
  std::vector<double> metrics(contrast.genes.size());
  parallel_for(metrics.size(), threads, [&](std::size_t gene, unsigned) {
    const std::size_t first = gene / TILE * TILE;
    const double* values = &experiment.values[first * samples + gene % TILE];
    const GeneTotals totals = totals_of_gene(&experiment.totals[first * 4], gene % TILE);
    LabelSums sums = {};
    for (u32 s = 0; s < samples; ++s) {
      const double x = values[s * TILE];
      const double y = truth.labels[s];
      if (std::isnan(x)) continue;
      sums = {sums.xy + x * y, sums.second + (correlated ? y * y : x * x * y), sums.y + y};
    }
    if (correlated && !experiment.has_missing) {
      sums = {sums.xy, experiment.complete.second, experiment.complete.y};
    } else if (experiment.metric == Metric::spearman && totals.count < samples) {
      sums = reranked_sums(values, experiment.labels.data(), truth.holders.data(), samples);
    }
    metrics[gene] = metric_of(u32(experiment.metric), totals, sums);
  });
  return metrics;
}

std::vector<double> without_noise(std::vector<double> metrics) {
  for (double& metric : metrics)
    metric = double_of_bits((bits_of_double(metric) + 0x800) & ~u64{0xfff});
  return metrics;
}

u64 count_labelings(const Experiment& experiment) {
  u64 count = 1;
  for (const u64 block_count : experiment.block_counts) count = bounded(u128{count} * block_count);
  return count;
}

}  // namespace permsea::nulls
