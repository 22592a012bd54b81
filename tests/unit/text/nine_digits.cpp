#include "io/text/nine_digits.hpp"

#include <cmath>
#include <cstdio>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "catch.hpp"

using namespace permsea::io;

TEST_CASE("numbers are spelled as printf spells them, also at ties and powers of ten", "[output]") {
  std::vector<double> numbers = {0, 0.5, 100.25, 1.001953125, 5e-324, 1e308};
  numbers.push_back(std::numeric_limits<double>::infinity());
  std::mt19937_64 random(1);
  for (int exponent = -25; exponent <= 3; ++exponent) {
    const auto add = [&](const std::string& digits) {
      numbers.push_back(std::stod(digits + "e" + std::to_string(exponent)));
    };
    for (const char* edge : {"100000000", "999999999", "999999999.5", "999999998.5"}) add(edge);
    for (int i = 0; i < 1000; ++i) {
      const std::string nine = std::to_string(100'000'000 + random() % 900'000'000);
      add(nine + ".5");
      add(nine + "." + std::to_string(random()));
      add(nine.substr(0, 1 + i % 9));
    }
  }
  std::vector<std::string> wrong;
  for (const double near : numbers) {
    for (const double number : {near, -std::nextafter(near, 0), std::nextafter(near, 1e300)}) {
      Digits expected;
      Digits digits;
      std::snprintf(expected.data(), expected.size(), "%.9g", number);
      if (nine_digits(number, digits) != expected.data()) wrong.emplace_back(expected.data());
    }
  }
  CAPTURE(wrong);
  CHECK(wrong.empty());
}
