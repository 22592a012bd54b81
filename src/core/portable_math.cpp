#include "core/portable_math.hpp"

#include <array>
#include <limits>
#include <numbers>

#include "core/arithmetic.hpp"

namespace permsea {
namespace {

/// log(x) for x from 1/2 to 2, nearly always to the nearest double. It sums the series
/// 2 (s + s^3/3 + s^5/5 + ...) for s = (x - 1) / (x + 1), keeping what the large terms round away.
double rounded_log(double x) {
  constexpr double ln_2_rest = 2.3190468138462996e-17;
  constexpr double root_2 = std::numbers::sqrt2;
  const double twos = x > root_2 ? 1 : x < root_2 / 2 ? -1 : 0;
  const double excess = x * two_to(-i32(twos)) - 1;
  const double divisor = 2 + excess;
  const double divisor_rest = excess - (divisor - 2);
  const double s = excess / divisor;
  const double s_rest = (std::fma(-s, divisor, excess) - s * divisor_rest) / divisor;

  const double z = s * s;
  double series = 0;
  for (int odd = 25; odd >= 3; odd -= 2) series = z * (1.0 / odd + series);
  const double whole = twos * LN_2;
  const double sum = whole + 2 * s;
  const double sum_rest = 2 * s - (sum - whole);
  return sum + (2 * s * series + (sum_rest + twos * ln_2_rest + 2 * s_rest * (1 + z)));
}

/// Taylor's series, for |x| < 1/2.
double erf_near_zero(double x) {
  double sum = 0;
  for (int n = 12; n > 0; --n) sum = x * x * (-1.0 / n) * (1.0 / (2 * n + 1) + sum);
  return 2 * std::numbers::inv_sqrtpi * x * (1 + sum);
}

/// For x >= 1/2, erfc(x) = x exp(-x^2) / pi times the integral of exp(-t^2) / (t^2 + x^2) over all
/// t. The trapezoidal rule in steps of 1/2 gives that to exp(-4 pi^2), or 7e-18, but for a term
/// from the poles at t = ix and -ix, which counts while x < 2 pi.
double erfc_of_positive(double x) {
  constexpr double pi = std::numbers::pi;
  static const auto heights = [] {
    std::array<double, 13> at_step = {};
    for (std::size_t n = 0; n < at_step.size(); ++n) at_step[n] = portable_exp(-0.25 * n * n);
    return at_step;
  }();
  const double square = x * x;
  double sum = 0;
  for (std::size_t n = heights.size() - 1; n > 0; --n) sum += heights[n] / (0.25 * n * n + square);
  sum += 0.5 / square;
  // portable_exp() ends before the normal doubles do, so it gives the root.
  const double root = portable_exp(-square / 2);
  const double square_rest = std::fma(x, x, -square);
  const double poles = x < 2 * pi ? 2 / (portable_exp(4 * pi * x) - 1) : 0;
  return x / pi * sum * (1 - square_rest) * root * root - poles;
}

}  // namespace

// The order of these operations is that of glibc's log10, whose values version 0.1 gave as scores.
double portable_log10(double x) {
  constexpr double log10_2 = 0.30102999566361177;  // short enough for an exact product
  constexpr double log10_2_rest = 3.694239077158931e-13;
  if (x == 0) return -std::numeric_limits<double>::infinity();
  if (x < 0) return std::numeric_limits<double>::quiet_NaN();
  if (!std::isfinite(x)) return x;
  int twos = 0;
  double near_1 = std::frexp(x, &twos);
  if (x >= 1) {
    near_1 *= 2;
    --twos;
  }
  return (twos * log10_2_rest + std::numbers::log10e * rounded_log(near_1)) + twos * log10_2;
}

double portable_erfc(double x) {
  constexpr double vanishes_from = 28;
  if (std::isnan(x)) return x;
  if (fabs(x) < 0.5) return 1 - erf_near_zero(x);
  const double tail = erfc_of_positive(smaller(fabs(x), vanishes_from));
  return x > 0 ? tail : 2 - tail;
}

// Newton's method on the logarithm of the tail, which is concave, from a start beyond the root.
double normal_deviate(double p) {
  if (std::isnan(p)) return p;
  if (p >= 1) return 0;
  constexpr double too_far_for_erfc = 36;
  const double log_p = portable_log10(p) * std::numbers::ln10;
  double z = sqrt(-2 * log_p);
  for (int step = 0; step < 7; ++step) {
    const double log_density = -z * z / 2 + portable_log(2 / std::numbers::pi) / 2;
    const double log_tail = z < too_far_for_erfc
                                ? portable_log(portable_erfc(z / std::numbers::sqrt2))
                                : log_density - portable_log(z + 1 / (z + 2 / (z + 3 / z)));
    z += (log_tail - log_p) * portable_exp(log_tail - log_density);
  }
  return larger(z, 0);
}

}  // namespace permsea
