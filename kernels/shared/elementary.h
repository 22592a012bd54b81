// exp, log and pow, good to about 1e-15. Those of C libraries and drivers differ in the last bit.

#define LN_2 0.693147180559945309417

// 2^k, for k in [-1022, 1023].
SHARED double two_to(i32 k) { return double_of_bits((u64)(u32)(k + 1023) << 52); }

// floor(log2(x)), for a positive normal x.
SHARED i32 exponent_of(double x) { return (i32)(bits_of_double(x) >> 52) - 1023; }

// 0 below e^-700, and never more than e^700.
SHARED double portable_exp(double x) {
  const double rounder = 6755399441055744.0;  // 1.5 * 2^52: adding it rounds to an integer
  const double bounded = smaller(larger(x, -700.0), 700.0);
  const double shifted = bounded * (1 / LN_2) + rounder;
  const double k = shifted - rounder;
  const double r = (bounded - k * 0.693147180369123816490) - k * 1.90821492927058770002e-10;
  const double r2 = r * r;
  const double r4 = r2 * r2;
  const double low = (1 + r) + r2 * (1.0 / 2 + r * (1.0 / 6));
  const double middle = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040));
  const double high = (1.0 / 40320 + r * (1.0 / 362880)) +
                      r2 * (1.0 / 3628800 + r * (1.0 / 39916800)) + r4 * (1.0 / 479001600);
  const double power = double_of_bits((bits_of_double(shifted) + 1023) << 52);
  return x < -700.0 ? 0.0 : (low + r4 * (middle + r4 * high)) * power;
}

// For a positive normal x.
SHARED double portable_log(double x) {
  const u64 biased = (bits_of_double(x) + 0x00095f6200000000UL) >> 52;  // splits at sqrt(2)
  const double k = double_of_bits(biased | 0x4330000000000000UL) - (4503599627370496.0 + 1023);
  const double m = double_of_bits(bits_of_double(x) - ((biased - 1023) << 52));
  const double s = (m - 1) / (m + 1);
  const double z = s * s;
  const double z2 = z * z;
  const double z4 = z2 * z2;
  const double low = (1 + z * (1.0 / 3)) + z2 * (1.0 / 5 + z * (1.0 / 7));
  const double middle = (1.0 / 9 + z * (1.0 / 11)) + z2 * (1.0 / 13 + z * (1.0 / 15));
  const double high = 1.0 / 17 + z * (1.0 / 19);
  return k * LN_2 + 2 * s * (low + z4 * (middle + z4 * high));
}

// For x >= 0 and y > 0.
SHARED double portable_pow(double x, double y) {
  const double power = portable_exp(y * portable_log(larger(x, 1e-307)));
  return x > 0 ? power : 0.0;
}
