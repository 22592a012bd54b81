// Sorting networks for a power of two of keys. Each calls order(i, j), with i < j, for each of its
// comparators in turn.
#pragma once

#include <array>

namespace permsea::engine {

/// Batcher's odd-even merge sort.
template <class Order>
constexpr void sorting_steps(unsigned keys, Order order) {
  for (unsigned sorted = 1; sorted < keys; sorted *= 2) {
    for (unsigned reach = sorted; reach > 0; reach /= 2) {
      for (unsigned start = reach % sorted; start + reach < keys; start += 2 * reach) {
        for (unsigned i = start; i < start + reach; ++i) {
          if (i / (2 * sorted) == (i + reach) / (2 * sorted)) order(i, i + reach);
        }
      }
    }
  }
}

/// Sorts keys that rise and then fall, or the reverse.
template <class Order>
constexpr void merging_steps(unsigned keys, Order order) {
  for (unsigned reach = keys / 2; reach > 0; reach /= 2) {
    for (unsigned i = 0; i < keys; ++i) {
      if ((i & reach) == 0) order(i, i + reach);
    }
  }
}

/// Either network as a table, for up to 16 keys.
struct Network {
  std::array<std::array<unsigned, 2>, 64> steps{};
  unsigned size = 0;
};

constexpr Network network_of(unsigned keys, bool merging) {
  Network network;
  const auto add = [&](unsigned i, unsigned j) { network.steps[network.size++] = {i, j}; };
  merging ? merging_steps(keys, add) : sorting_steps(keys, add);
  return network;
}

}  // namespace permsea::engine
