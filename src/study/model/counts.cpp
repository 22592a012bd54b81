#include "study/model/counts.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/parallel.hpp"
#include "study/model/least_squares.hpp"
#include "study/vectors.hpp"

namespace permsea::study {
namespace {

constexpr double large_group = 10;
constexpr double share_of_large_group = 0.7;
constexpr double ratio_trim = 0.3;
constexpr double abundance_trim = 0.05;
constexpr double prior_count = 2;

/// The exponent is added last, so a result far from 0 is nearly always correctly rounded. TMM ranks
/// sums of these, and genes that tie in exact arithmetic then fall as they do in R.
double portable_log2(double x) {
  x = larger(x, 1e-300);
  const i32 exponent = exponent_of(x * std::numbers::sqrt2);
  return exponent + portable_log(x * two_to(-exponent)) / LN_2;
}

std::vector<double> column(const Columns& counts, std::span<const u32> genes, std::size_t sample) {
  std::vector<double> values(genes.size());
  for (std::size_t i = 0; i < genes.size(); ++i) values[i] = counts.at(genes[i], sample);
  return values;
}

/// The values that are left when a share is trimmed from each end. Tied values share their mean
/// rank, and so stay or go together.
class Middle {
 public:
  Middle(std::vector<double> values, double trim) {
    const auto cut = static_cast<std::size_t>(double(values.size()) * trim);
    const auto low = values.begin() + cut;
    const auto high = values.end() - 1 - cut;
    std::nth_element(values.begin(), low, values.end());
    low_ = *low;
    std::nth_element(low, high, values.end());
    high_ = *high;
    const auto stays = [&](double edge) {
      const double below = std::ranges::count_if(values, [&](double x) { return x < edge; });
      const double rank = below + (double(std::ranges::count(values, edge)) + 1) / 2;
      return rank >= double(cut + 1) && rank <= double(values.size() - cut);
    };
    low_stays_ = stays(low_);
    high_stays_ = stays(high_);
  }

  [[nodiscard]] bool holds(double x) const {
    return x == low_ ? low_stays_ : x == high_ ? high_stays_ : x > low_ && x < high_;
  }

 private:
  double low_ = 0;
  double high_ = 0;
  bool low_stays_ = false;
  bool high_stays_ = false;
};

/// The trimmed mean of the log2 ratios of two samples' shares, weighted by their precision.
double trimmed_log_ratio(const std::vector<double>& counts, double library,
                         const std::vector<double>& reference, double reference_library) {
  std::vector<double> ratios;
  std::vector<double> abundances;
  std::vector<double> variances;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0 || reference[i] == 0) continue;
    const double share = counts[i] / library;
    const double reference_share = reference[i] / reference_library;
    ratios.push_back(share / reference_share);
    abundances.push_back(portable_log2(share) + portable_log2(reference_share));
    variances.push_back((library - counts[i]) / library / counts[i] +
                        (reference_library - reference[i]) / reference_library / reference[i]);
  }
  if (ratios.empty()) return 0;
  const Middle usual_ratio(ratios, ratio_trim);
  const Middle usual_abundance(abundances, abundance_trim);
  double sum = 0;
  double weight = 0;
  for (std::size_t i = 0; i < ratios.size(); ++i) {
    if (!usual_ratio.holds(ratios[i]) || !usual_abundance.holds(abundances[i])) continue;
    sum += portable_log2(ratios[i]) / variances[i];
    weight += 1 / variances[i];
  }
  return std::isfinite(sum / weight) ? sum / weight : 0;
}

/// The sample whose upper quartile is nearest the mean, or the fullest if most quartiles are 0.
std::size_t reference_sample(const Columns& counts, std::span<const u32> genes,
                             std::span<const double> libraries, unsigned threads) {
  std::vector<double> quartiles(libraries.size());
  std::vector<double> fullness(libraries.size());
  parallel_for(libraries.size(), threads, [&](std::size_t sample, unsigned) {
    std::vector<double> values = column(counts, genes, sample);
    for (const double value : values) fullness[sample] += sqrt(value);
    quartiles[sample] = quantile(values, 0.75) / libraries[sample];
  });
  if (std::vector<double> copy = quartiles; quantile(copy, 0.5) < 1e-20)
    return std::ranges::max_element(fullness) - fullness.begin();
  const double usual = mean(quartiles);
  return std::ranges::min_element(quartiles, {}, [&](double x) { return fabs(x - usual); }) -
         quartiles.begin();
}

}  // namespace

double quantile(std::span<double> values, double share) {
  const double place = double(values.size() - 1) * share;
  const double fraction = place - std::floor(place);
  const auto low = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::nth_element(values.begin(), low, values.end());
  if (fraction == 0) return *low;
  const double high = *std::min_element(low + 1, values.end());
  return high == *low ? high : (1 - fraction) * *low + fraction * high;
}

std::vector<double> library_sizes(const Columns& counts, std::span<const u32> genes) {
  std::vector<double> sizes(counts.samples.size());
  for (const u32 gene : genes) {
    for (std::size_t sample = 0; sample < sizes.size(); ++sample)
      sizes[sample] += counts.at(gene, sample);
  }
  return sizes;
}

double samples_needed(std::span<const double> design, std::size_t samples) {
  const std::size_t columns = design.size() / samples;
  Qr qr(samples, true);
  for (const bool is_sparse : {true, false}) {
    for (std::size_t j = 0; j < columns; ++j) {
      std::vector<double> column = column_of(design, columns, j);
      if ((2 * std::size_t(std::ranges::count(column, 0.0)) > samples) == is_sparse)
        qr.add(std::move(column));
    }
  }
  qr.add(std::vector<double>(samples, 1));
  const std::vector<double> basis = qr.basis();
  double leverage = 0;
  for (auto row = basis.begin(); row != basis.end(); row += qr.rank())
    leverage = larger(leverage, std::inner_product(row, row + qr.rank(), row, 0.0));
  const double size = 1 / leverage;
  const double rounding = 1e-9;
  return (size > large_group ? large_group + (size - large_group) * share_of_large_group : size) -
         rounding;
}

std::vector<u32> expressed_genes(const Columns& counts, std::span<const u32> genes, double needed,
                                 double least_count) {
  std::vector<double> libraries = library_sizes(counts, genes);
  // Exactly 10 reads in the median library are on the line, so the order of these steps is edgeR's.
  std::vector<double> per_million(libraries.size());
  std::ranges::transform(libraries, per_million.begin(), [](double size) { return 1e6 / size; });
  const double cutoff = least_count / quantile(libraries, 0.5) * 1e6;
  std::vector<u32> kept;
  for (const u32 gene : genes) {
    double total = 0;
    std::size_t above = 0;
    for (std::size_t sample = 0; sample < per_million.size(); ++sample) {
      total += counts.at(gene, sample);
      above += counts.at(gene, sample) * per_million[sample] >= cutoff ? 1 : 0;
    }
    if (double(above) >= needed && total >= std::max(1.5 * least_count, 1e-3) - 1e-14)
      kept.push_back(gene);
  }
  return kept;
}

std::vector<double> tmm_factors(const Columns& counts, std::span<const u32> genes,
                                std::span<const double> libraries, unsigned threads) {
  const std::size_t chosen = reference_sample(counts, genes, libraries, threads);
  const std::vector<double> reference = column(counts, genes, chosen);
  std::vector<double> factors(libraries.size());
  parallel_for(factors.size(), threads, [&](std::size_t sample, unsigned) {
    factors[sample] = trimmed_log_ratio(column(counts, genes, sample), libraries[sample], reference,
                                        libraries[chosen]);
  });
  const double centre = mean(factors);
  for (double& factor : factors) factor = portable_exp((factor - centre) * LN_2);
  return factors;
}

void to_log_cpm(const Columns& counts, std::span<const double> libraries,
                std::span<const double> factors, unsigned threads) {
  std::vector<double> sizes(libraries.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = libraries[i] * factors[i];
  const double usual = mean(sizes);
  std::vector<double> priors(sizes.size());
  std::vector<double> offsets(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    priors[i] = prior_count * sizes[i] / usual;
    offsets[i] = portable_log((sizes[i] + 2 * priors[i]) / 1e6);
  }
  parallel_for(counts.genes(), threads, [&](std::size_t gene, unsigned) {
    for (std::size_t sample = 0; sample < sizes.size(); ++sample) {
      double& value = counts.at(gene, sample);
      if (!std::isnan(value))
        value = (portable_log(value + priors[sample]) - offsets[sample]) / LN_2;
    }
  });
}

}  // namespace permsea::study
