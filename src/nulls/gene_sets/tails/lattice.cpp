// After x genes of which j are hits, the running sum stands at level j * genes - x * size. The
// probability of each j is carried down the list, and what crosses a bound is added up. Only
// positive terms are summed, so the smallest results keep all their digits.

#include "nulls/gene_sets/tails/lattice.hpp"

#include <algorithm>
#include <numeric>

namespace permsea::nulls {
namespace {

using Level = std::int64_t;

/// A double with a wider exponent, for the rare result below about 1e-470.
struct Wide {
  Product value = {0, 0};

  friend Wide operator*(Wide a, double factor) {
    if (a.value.mantissa == 0 || factor <= 0) return {};
    multiply(&a.value, factor);
    return a;
  }
  friend Wide operator+(Wide a, Wide b) {
    if (a.value.mantissa == 0 || b.value.mantissa == 0) return a.value.mantissa == 0 ? b : a;
    if (a.value.exponent < b.value.exponent) std::swap(a, b);
    a.value.mantissa +=
        b.value.mantissa * two_to(std::max(b.value.exponent - a.value.exponent, -99));
    return a;
  }
};

// Dropping these keeps subnormal numbers, which are slow, out of the sums.
bool negligible(double mass) { return mass < 1e-280; }
bool negligible(Wide mass) { return mass.value.mantissa == 0; }

/// `whole` times the chance that the running sum reaches `above` or `-below`.
template <class Mass>
Mass escaping(Level genes, Level size, Level above, Level below, Mass whole) {
  std::vector<Mass> now(size + 3);  // by hits + 1
  std::vector<Mass> next(size + 3);
  now[1] = whole;
  Mass escaped = {};
  i32 fewest = 0;  // the range of hits among the paths that are still within the bounds
  i32 most = 0;
  for (Level passed = 0; passed < genes && fewest <= most; ++passed) {
    const double per_gene_left = 1.0 / double(genes - passed);
    const i32 misses_left = genes - size - passed;  // with no hits so far
    const i32 hits_left = size + 1;
    now[fewest] = now[most + 2] = Mass{};
    most = std::min<i32>(most + 1, size);
    for (i32 hits = fewest; hits <= most; ++hits) {
      next[hits + 1] = now[hits + 1] * ((misses_left + hits) * per_gene_left) +
                       now[hits] * ((hits_left - hits) * per_gene_left);
    }
    now.swap(next);
    const Level fallen = (passed + 1) * size;
    for (; most >= fewest && most * genes - fallen >= above; --most)
      escaped = escaped + now[most + 1];
    for (; fewest <= most && fewest * genes - fallen <= -below; ++fewest) {
      escaped = escaped + now[fewest + 1];
    }
    while (fewest <= most && negligible(now[fewest + 1])) ++fewest;
    while (most >= fewest && negligible(now[most + 1])) --most;
  }
  return escaped;
}

}  // namespace

Lattice::Lattice(u32 genes, u32 size)
    : genes_(genes), size_(size), spacing_(std::gcd(genes, size)), top_(size_ * (genes_ - size_)) {}

TailEstimate Lattice::tail(i32 score, Alternative alternative) {
  TailEstimate estimate = {{u32(size_), score}, TailEstimate::Kind::exact};
  const Level level = least_level(std::abs(score));
  if (alternative != Alternative::two_sided) {
    estimate.log_p = log_escape(level, top_ + 1);
    return estimate;
  }
  // A path whose two extremes tie scores zero, which counts as of either sign. By symmetry, half
  // of the others go each way.
  const double either = log_escape(level, level);
  const double all_ties = portable_exp(log_ties_from(0));
  const double tied_part = portable_exp(log_ties_from(level) - either);
  estimate.log_p = either + portable_log((1 - tied_part) / (1 + all_ties));
  if (!ties_are_countable()) estimate.error = (all_ties + tied_part) / 2;
  return estimate;
}

/// The lowest level that the engines round to at least `distance`.
Level Lattice::least_level(i32 distance) const {
  const double unit = SCORE_ONE / double(top_);
  auto level = Level((distance - 1) / unit);
  while (rounded_distance(double(level), unit) < distance) ++level;
  return round_up(level, spacing_);
}

double Lattice::log_escape(Level above, Level below) const {
  // Starting from 2^900 and not 1 lets plain doubles reach a chance of about 1e-470.
  constexpr i32 head_start = 900;
  const double mass = escaping(genes_, size_, above, below, two_to(head_start));
  if (mass > 1e-200) return portable_log(mass) - head_start * LN_2;
  const Product wide = escaping(genes_, size_, above, below, Wide{{1, 0}}).value;
  return portable_log(wide.mantissa) + wide.exponent * LN_2;
}

/// Each level takes passes of its own, so only short lists can afford it.
bool Lattice::ties_are_countable() const {
  return double(top_) / double(spacing_) * double(genes_) * double(size_ + 20) <= 1e8;
}

/// The chance that the highest and lowest points are equally far from zero, at `level` or beyond.
double Lattice::log_ties_from(Level level) {
  const Level last = top_ / 2 / spacing_;
  const Level first = std::max<Level>(level / spacing_, 1);
  if (first > last) return LOG_OF_NOTHING;
  if (!ties_are_countable()) {
    // The lattice's spacing times the density of a tie for a Brownian bridge.
    const double deviation = sqrt(double(top_) * double(genes_));
    const double height = larger(double(level) / deviation, 0.2);
    double series = 0;
    for (i32 n = 2; n < 40; ++n) {
      const i32 quarter_square = n * n / 4;
      series +=
          (n % 2 == 0 ? 8 : -8) * quarter_square * portable_exp(-2 * (n * n - 4) * height * height);
    }
    return portable_log(series * height * double(spacing_) / deviation) - 8 * height * height;
  }
  if (ties_from_.empty()) {
    ties_from_.resize(last + 2);
    const auto escape = [&](Level a, Level b) {
      return escaping(genes_, size_, a * spacing_, b * spacing_, 1.0);
    };
    double beyond = escape(last + 1, last + 1);
    for (Level d = last; d > 0; --d) {
      const double reaching = escape(d, d);
      ties_from_[d] = ties_from_[d + 1] + (2 * escape(d + 1, d) - beyond - reaching);
      beyond = reaching;
    }
  }
  return ties_from_[first] > 1e-300 ? portable_log(ties_from_[first]) : LOG_OF_NOTHING;
}

}  // namespace permsea::nulls
