// Functions whose last bit differs between C libraries, in forms that give the same bits on every
// platform. kernels/shared/elementary.h has those that the kernels need too.
#pragma once

namespace permsea {

/// As std::log10, for any x, to within two units in the last place.
[[nodiscard]] double portable_log10(double x);

/// As std::erfc, to about 1e-15 of its value while that is a normal double.
[[nodiscard]] double portable_erfc(double x);

/// The z >= 0 that a normal variable exceeds in size with the chance `p`, from above 0 to 1; NaN
/// for NaN. Good to about 1e-14, or 1e-8 where p is below 1e-290.
[[nodiscard]] double normal_deviate(double p);

}  // namespace permsea
