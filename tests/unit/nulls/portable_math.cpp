// The oracle is the C library's long double, which has at least 11 bits more on Linux.

#include "core/portable_math.hpp"

#include <cmath>
#include <string>

#include "catch.hpp"

using namespace permsea;

TEST_CASE("log10 is exact at powers of ten, and close between them", "[statistics]") {
  for (int power = -307; power <= 22; ++power)
    REQUIRE(portable_log10(std::stod("1e" + std::to_string(power))) == power);
  long double worst = 0;
  const auto compare = [&](double x) {
    worst = std::fmax(worst, std::fabs(portable_log10(x) / std::log10((long double)x) - 1));
  };
  for (int i = 1; i < 20'000; ++i) compare(i / 9999.5);
  for (int twos = -1074; twos < 1023; ++twos) compare(std::ldexp(1.37, twos));
  compare(std::nextafter(1.0, 0.0));
  CHECK(worst < 4e-16);
  CHECK(portable_log10(0) == -INFINITY);
  CHECK(portable_log10(INFINITY) == INFINITY);
  CHECK(std::isnan(portable_log10(-1)));
  CHECK(std::isnan(portable_log10(NAN)));
}

TEST_CASE("erfc keeps its digits as far as the normal doubles go", "[statistics]") {
  long double worst = 0;
  for (int i = -6000; i <= 26'500; ++i) {
    const double x = i / 1000.0;
    worst = std::fmax(worst, std::fabs(portable_erfc(x) / std::erfc((long double)x) - 1));
  }
  CHECK(worst < 2e-15);
  CHECK(portable_erfc(0) == 1);
  CHECK(portable_erfc(INFINITY) == 0);
  CHECK(portable_erfc(-INFINITY) == 2);
  CHECK(std::isnan(portable_erfc(NAN)));
}

TEST_CASE("the normal deviate is the inverse of the two tails", "[statistics]") {
  for (int i = 1; i <= 3700; ++i) {
    const double z = i / 100.0;
    const auto tails = double(std::erfc(z / std::sqrt(2.0L)));
    REQUIRE(std::fabs(normal_deviate(tails) - z) < (z < 36 ? 1e-13 : 1e-8));
  }
  CHECK(normal_deviate(1) == 0);
  CHECK(normal_deviate(5e-324) == Approx(38.485408).epsilon(1e-7));  // By mpmath.
  CHECK(std::isnan(normal_deviate(NAN)));
}
