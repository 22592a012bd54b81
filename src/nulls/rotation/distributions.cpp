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

StudentT::StudentT(double df, unsigned dimensions)
    : df_(df),
      half_dimensions_(dimensions / 2.0),
      log_beta_(dimensions % 2 == 1 ? log_beta_half(df / 2) : -portable_log(df / 2)) {
  PERMSEA_REQUIRE(df > 0 && std::isfinite(df));
  for (unsigned k = 2 - dimensions % 2; k < dimensions; k += 2)
    log_beta_ += portable_log(k / (df + k));
}

double StudentT::two_tails(double t) const {
  const double odds = smaller(t * t / df_, 1e300);
  if (odds < 1e-300) return 1;
  const double a = df_ / 2;
  const double b = half_dimensions_;
  const double x = 1 / (1 + odds);
  const double front =
      portable_exp(b * portable_log(odds) - (a + b) * log_one_plus(odds) - log_beta_);
  if (x < (a + 1) / (a + (b + 2))) return larger(front * beta_fraction(a, b, x) / a, 1e-300);
  return 1 - front / b * beta_fraction(b, a, odds * x);
}

// The tails bend only at the mode, so from there Newton's method reaches the root without passing
// it.
double StudentT::quantile(double tails, double from) const {
  const double b = half_dimensions_;
  double t = larger(from, sqrt((2 * b - 1) * df_ / (df_ + 1)));
  for (int i = 0; i < most_steps; ++i) {
    const double odds = t * t / df_;
    const double rise = b > 0.5 ? (b - 0.5) * portable_log(odds) : 0;
    const double density =
        portable_exp(rise - (df_ + 2 * b) / 2 * log_one_plus(odds) - log_beta_) / sqrt(df_);
    const double change = (two_tails(t) - tails) / (2 * density);
    t += change;
    if (fabs(change) <= 1e-6 * t) break;  // The next would be about its square.
  }
  return t;
}

}  // namespace permsea::nulls
