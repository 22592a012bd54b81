#include "nulls/hypergeometric/tail.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/arithmetic.hpp"

namespace permsea::nulls {

// Each overlap's probability is a ratio of whole numbers times the next one's. Summing from the
// largest overlap down only adds positive terms, and the last sum is the whole distribution, so no
// factorial is needed.
HypergeometricTail::HypergeometricTail(std::uint32_t background, std::uint32_t list,
                                       std::uint32_t set)
    : most_(std::min(list, set)) {
  constexpr int rescaling = 512;
  const std::uint32_t least = list + set > background ? list + set - background : 0;
  double term = 1;
  Sum sum = {1, 0};
  sums_.reserve(most_ - least + 1);
  sums_.push_back(sum);
  for (std::uint32_t both = most_; both > least; --both) {
    const double neither = background - (list + set - both);
    term *= both * neither / (double(list - both + 1) * (set - both + 1));
    sum.value += term;
    if (sum.value > two_to(rescaling)) {
      term *= two_to(-rescaling);
      sum = {sum.value * two_to(-rescaling), sum.exponent + rescaling};
    }
    sums_.push_back(sum);
  }
}

TailProbability HypergeometricTail::at_least(std::uint32_t overlap) const {
  const Sum& part = sums_.at(most_ - overlap);
  const double ratio = part.value / sums_.back().value;
  const int exponent = part.exponent - sums_.back().exponent;
  const double pval = std::ldexp(ratio, exponent);
  const double logarithm = pval >= std::numeric_limits<double>::min()
                               ? portable_log(pval)
                               : portable_log(ratio) + exponent * LN_2;
  return {std::max(pval, std::numeric_limits<double>::min()), logarithm / std::numbers::ln10};
}

}  // namespace permsea::nulls
