#include "nulls/rotation/distributions.hpp"

#include "core/arithmetic.hpp"
#include "core/require.hpp"

namespace permsea::nulls {
namespace {

/// From here the asymptotic series below are good to 1e-14. Smaller arguments are raised to it.
constexpr double series_from = 20;
constexpr double log_root_pi = 0.572364942924700087072;
constexpr int most_steps = 100'000;

double tetragamma(double x) {
  double sum = 0;
  while (x < series_from) {
    sum -= 2 / (x * x * x);
    x += 1;
  }
  const double z = 1 / (x * x);
  return sum - z * (1 + 1 / x + z * (1.0 / 2 - z * (1.0 / 6 - z * (1.0 / 6 - z * (3.0 / 10)))));
}

/// log(1 + x), for x >= 0, without the loss of a small x.
double log_one_plus(double x) {
  const double sum = 1 + x;
  return sum == 1 ? x : portable_log(sum) * x / (sum - 1);
}

/// log B(a, 1/2), from the series for the ratio of the gammas, which a large `a` does not upset.
double log_beta_half(double a) {
  double product = 1;
  while (a < series_from) {
    product *= (a + 0.5) / a;
    a += 1;
  }
  const double z = 1 / (a * a);
  const double series = (1.0 / 8 - z * (1.0 / 192 - z * (1.0 / 640 - z * (17.0 / 14336)))) / a;
  return log_root_pi + portable_log(product) - portable_log(a) / 2 + series;
}

/// The continued fraction of the incomplete beta function (Abramowitz and Stegun 26.5.8), by
/// Lentz's method. It converges quickly for x < (a + 1) / (a + b + 2).
double beta_fraction(double a, double b, double x) {
  double value = 1;
  double numerators = 1;    // The ratio of one convergent's numerator to the last one's,
  double denominators = 0;  // and the inverse of that of their denominators.
  const auto step = [&](double term) {
    const auto clear_of_zero = [](double y) { return fabs(y) < 1e-300 ? 1e-300 : y; };
    denominators = 1 / clear_of_zero(1 + term * denominators);
    numerators = clear_of_zero(1 + term / numerators);
    value *= numerators * denominators;
    return fabs(numerators * denominators - 1);
  };
  for (int i = 0; i < most_steps; ++i) {
    const double m = i;
    const double odd = step(-(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)));
    const double even = step((m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2)));
    if (odd + even < 1e-13) break;
  }
  return 1 / value;
}

}  // namespace

double digamma(double x) {
  double sum = 0;
  while (x < series_from) {
    sum -= 1 / x;
    x += 1;
  }
  const double z = 1 / (x * x);
  return sum + portable_log(x) - 0.5 / x -
         z * (1.0 / 12 - z * (1.0 / 120 - z * (1.0 / 252 - z * (1.0 / 240))));
}

double trigamma(double x) {
  double sum = 0;
  while (x < series_from) {
    sum += 1 / (x * x);
    x += 1;
  }
  const double z = 1 / (x * x);
  return sum + (1 + 0.5 / x + z * (1.0 / 6 - z * (1.0 / 30 - z * (1.0 / 42 - z * (1.0 / 30))))) / x;
}

// Newton's method on 1 / trigamma, which is convex and nearly straight (Smyth 2004, appendix).
double inverse_trigamma(double x) {
  if (x > 1e7) return 1 / sqrt(x);
  if (x < 1e-6) return 1 / x;
  double y = 0.5 + 1 / x;
  for (int i = 0; i < most_steps; ++i) {
    const double value = trigamma(y);
    const double change = value * (1 - value / x) / tetragamma(y);
    y += change;
    if (-change < 1e-10 * y) break;
  }
  return y;
}

StudentT::StudentT(double df) : df_(df), log_beta_(log_beta_half(df / 2)) {
  PERMSEA_REQUIRE(df > 0 && std::isfinite(df));
}

double StudentT::two_tails(double t) const {
  const double odds = smaller(t * t / df_, 1e300);
  if (odds < 1e-300) return 1;
  const double a = df_ / 2;
  const double x = 1 / (1 + odds);
  const double front =
      portable_exp(portable_log(odds) / 2 - (a + 0.5) * log_one_plus(odds) - log_beta_);
  if (x < (a + 1) / (a + 2.5)) return larger(front * beta_fraction(a, 0.5, x) / a, 1e-300);
  return 1 - 2 * front * beta_fraction(0.5, a, odds * x);
}

// The tails are convex in t, so Newton's method rises to the root without passing it.
double StudentT::quantile(double tails, double from) const {
  double t = from;
  for (int i = 0; i < most_steps; ++i) {
    const double density =
        portable_exp(-(df_ + 1) / 2 * log_one_plus(t * t / df_) - log_beta_) / sqrt(df_);
    const double change = (two_tails(t) - tails) / (2 * density);
    t += change;
    if (change <= 1e-6 * t) break;  // The next would be about its square.
  }
  return t;
}

}  // namespace permsea::nulls
