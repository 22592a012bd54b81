// The textbook definitions, in plain doubles and with no code of the product's.
#pragma once

#include <Random123/philox.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/options.hpp"

namespace oracle {

using permsea::Alternative;
using permsea::Metric;

/// Walks the whole list. `scores` are in list order; `member` says which positions the set holds.
inline double enrichment_score(const std::vector<double>& scores, const std::vector<bool>& member,
                               double exponent, Alternative alternative) {
  const std::size_t n = scores.size();
  std::vector<long double> weights(n);
  long double total = 0;
  std::size_t size = 0;
  for (std::size_t i = 0; i < n; ++i) {
    if (!member[i]) continue;
    total += weights[i] = std::pow(std::fabs(static_cast<long double>(scores[i])), exponent);
    ++size;
  }
  long double sum = 0;
  long double highest = 0;
  long double lowest = 0;
  for (std::size_t i = 0; i < n; ++i) {
    sum += !member[i] ? -1.0L / (n - size) : total > 0 ? weights[i] / total : 1.0L / size;
    highest = std::max(highest, sum);
    lowest = std::min(lowest, sum);
  }
  if (alternative != Alternative::two_sided)
    return alternative == Alternative::greater ? highest : lowest;
  if (std::fabs(highest + lowest) < 1e-12) return 0;
  return highest > -lowest ? highest : lowest;
}

/// The random stream that docs/internals/method.md specifies, from Random123's Philox.
class Stream {
 public:
  Stream(std::uint64_t seed, std::uint32_t purpose, std::uint64_t index)
      : key_{{std::uint32_t(seed), std::uint32_t(seed >> 32)}},
        counter_{{0, purpose, std::uint32_t(index), std::uint32_t(index >> 32)}} {}

  std::uint32_t word(std::uint32_t position) {
    counter_[0] = position / 4;
    return philox4x32(counter_, key_)[position % 4];
  }

  double fraction() { return std::ldexp(word(used_++) + 0.5, -32); }

  std::uint32_t below(std::uint32_t bound) {
    for (;;) {
      const std::uint64_t product = std::uint64_t{word(used_++)} * bound;
      if (std::uint32_t(product) >= (std::uint64_t{1} << 32) % bound) return product >> 32;
    }
  }

 private:
  philox4x32_key_t key_;
  philox4x32_ctr_t counter_;
  std::uint32_t used_ = 0;
};

inline std::vector<bool> random_set(std::uint64_t seed, std::uint64_t permutation,
                                    std::uint32_t genes, std::uint32_t size) {
  Stream stream(seed, 0, permutation);
  std::vector<bool> member(genes);
  for (std::uint32_t held = 0; held < size;) {
    const std::uint32_t gene = stream.below(genes);
    held += member[gene] ? 0 : 1;
    member[gene] = true;
  }
  return member;
}

/// `blocks` must ascend.
inline std::vector<double> shuffled(std::vector<double> labels,
                                    const std::vector<std::uint32_t>& blocks, std::uint64_t seed,
                                    std::uint64_t permutation) {
  Stream stream(seed, 1, permutation);
  for (std::size_t first = 0, end = 0; first < labels.size(); first = end) {
    end = std::upper_bound(blocks.begin(), blocks.end(), blocks[first]) - blocks.begin();
    std::sort(labels.begin() + first, labels.begin() + end);
    for (std::size_t left = end - first; left > 1; --left) {
      std::swap(labels[first + stream.below(left)], labels[first + left - 1]);
    }
  }
  return labels;
}

/// Normal deviates by the polar method, less their parts along earlier effects, over their length.
inline std::vector<std::vector<double>> rotation(std::uint64_t seed, std::uint64_t index,
                                                 std::size_t dimensions, std::size_t effects) {
  Stream stream(seed, 14, index);
  std::vector<std::vector<double>> all;
  while (all.size() < effects) {
    std::vector<double> r;
    while (r.size() < dimensions) {
      const double x = 2 * stream.fraction() - 1;
      const double y = 2 * stream.fraction() - 1;
      const double s = x * x + y * y;
      if (s >= 1) continue;
      r.push_back(x * std::sqrt(-2 * std::log(s) / s));
      r.push_back(y * std::sqrt(-2 * std::log(s) / s));
    }
    r.resize(dimensions);
    for (const std::vector<double>& earlier : all) {
      const double along = std::inner_product(r.begin(), r.end(), earlier.begin(), 0.0);
      for (std::size_t d = 0; d < dimensions; ++d) r[d] -= along * earlier[d];
    }
    const double length = std::sqrt(std::inner_product(r.begin(), r.end(), r.begin(), 0.0));
    for (double& value : r) value /= length;
    all.push_back(r);
  }
  return all;
}

/// Of `genes` in the order in which they are rotated, the one whose excess the one at `place` gets.
/// A panel of 128 draws from the `span` around it.
inline std::uint32_t donor(std::uint64_t seed, std::uint64_t index, std::uint32_t place,
                           std::uint32_t span, std::uint32_t genes) {
  const std::uint32_t first =
      std::clamp(int(place / 128 * 128 + 64 - span / 2), 0, int(genes - span));
  return (first + (std::uint64_t{Stream(seed, 15, index).word(place / 32)} * span >> 32) +
          place % 32) %
         genes;
}

/// limma's moderated t of each effect of a gene with effects and residuals `u`, rotated by `r`.
inline std::vector<double> rotated_t(const double* u, const std::vector<std::vector<double>>& r,
                                     double prior_variance, double prior_df) {
  std::vector<double> effects;
  double residual_squares = std::inner_product(u, u + r[0].size(), u, 0.0);
  for (const std::vector<double>& row : r)
    residual_squares -=
        std::pow(effects.emplace_back(std::inner_product(row.begin(), row.end(), u, 0.0)), 2);
  const double variance = std::isinf(prior_df) ? prior_variance
                                               : (prior_df * prior_variance + residual_squares) /
                                                     (prior_df + double(r[0].size() - r.size()));
  for (double& effect : effects) effect = effect == 0 ? 0 : effect / std::sqrt(variance);
  return effects;
}

/// For members at these `positions`, of which two may be equal. Each takes the place of one miss.
inline double signed_score(const std::vector<double>& scores, std::vector<std::size_t> positions) {
  std::ranges::sort(positions);
  double total = 0;
  for (const std::size_t position : positions) total += std::fabs(scores[position]);
  double gained = 0;
  double highest = 0;
  double lowest = 0;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const double lost =
        (double(positions[i]) - double(i)) / double(scores.size() - positions.size());
    lowest = std::min(lowest, gained - lost);
    gained += std::fabs(scores[positions[i]]) / total;
    highest = std::max(highest, gained - lost);
  }
  if (std::fabs(highest + lowest) < 1e-12) return 0;
  return highest > -lowest ? highest : lowest;
}

inline long double mean(const std::vector<double>& x) {
  return std::accumulate(x.begin(), x.end(), 0.0L) / x.size();
}

inline long double covariation(const std::vector<double>& x, const std::vector<double>& y) {
  long double sum = 0;
  const long double mean_x = mean(x);
  const long double mean_y = mean(y);
  for (std::size_t i = 0; i < x.size(); ++i) sum += (x[i] - mean_x) * (y[i] - mean_y);
  return sum;
}

inline long double broad_sd(const std::vector<double>& x) {
  const long double sd = x.size() > 1 ? std::sqrt(covariation(x, x) / (x.size() - 1)) : 0;
  return std::max(sd, std::fabs(mean(x)) <= 1e-9 ? 0.2L : 0.2L * std::fabs(mean(x)));
}

inline std::vector<double> ranks(const std::vector<double>& x) {
  std::vector<double> ranked(x.size(), 0.5);
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (const double other : x) ranked[i] += other < x[i] ? 1 : other == x[i] ? 0.5 : 0;
  }
  return ranked;
}

inline double metric(Metric kind, const double* values, const std::vector<double>& labels) {
  std::vector<double> x, y, a, b;
  for (std::size_t s = 0; s < labels.size(); ++s) {
    if (std::isnan(values[s])) continue;
    x.push_back(values[s]);
    y.push_back(labels[s]);
    (labels[s] == 1 ? a : b).push_back(values[s]);
  }
  if (kind == Metric::spearman) std::tie(x, y) = std::pair(ranks(x), ranks(y));
  if (kind == Metric::pearson || kind == Metric::spearman) {
    const long double spreads = covariation(x, x) * covariation(y, y);
    return spreads > 1e-30 ? covariation(x, y) / std::sqrt(spreads) : 0;
  }
  if (a.empty() || b.empty()) return 0;
  const long double difference = mean(a) - mean(b);
  if (kind == Metric::signal2noise) return difference / (broad_sd(a) + broad_sd(b));
  if (kind == Metric::ttest) {
    return difference /
           std::sqrt(broad_sd(a) * broad_sd(a) / a.size() + broad_sd(b) * broad_sd(b) / b.size());
  }
  if (kind == Metric::diff) return difference;
  return kind == Metric::ratio ? mean(a) / mean(b) : std::log2(mean(a) / mean(b));
}

/// Calls visit(member) for every set of `size` among `genes`.
template <class Visit>
void each_subset(std::size_t genes, std::size_t size, Visit visit) {
  std::vector<bool> member(genes);
  std::fill_n(member.begin(), size, true);
  do {
    visit(member);
  } while (std::prev_permutation(member.begin(), member.end()));
}

}  // namespace oracle
