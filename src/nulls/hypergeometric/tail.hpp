// The upper tail of the hypergeometric distribution, the same bits on every machine.
#pragma once

#include <cstdint>
#include <vector>

namespace permsea::nulls {

struct TailProbability {
  double pval = 1;  ///< At least the smallest normal double.
  double log10_pval = 0;
};

/// The chances that `list` genes, drawn from `background`, hold at least so many of `set` genes.
/// Their relative error is at most about min(list, set) rounding errors, however small they are.
class HypergeometricTail {
 public:
  /// Requires list <= background and set <= background.
  HypergeometricTail(std::uint32_t background, std::uint32_t list, std::uint32_t set);

  /// Requires an overlap that can occur.
  [[nodiscard]] TailProbability at_least(std::uint32_t overlap) const;

 private:
  /// value * 2^exponent, which a double alone cannot hold.
  struct Sum {
    double value;
    int exponent;
  };

  std::uint32_t most_;
  /// The draws with an overlap of at least most_ - index, as a multiple of those with just most_.
  std::vector<Sum> sums_;
};

}  // namespace permsea::nulls
