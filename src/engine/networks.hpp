// Sorting networks for a power of two of keys. Each calls order(i, j), with i < j, for each of its
// comparators in turn.
#pragma once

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

/// A network as a table, for up to 16 keys.
struct Network {
  unsigned steps[64][2] = {};
  unsigned size = 0;

  constexpr void add(unsigned i, unsigned j) {
    steps[size][0] = i;
    steps[size++][1] = j;
  }
};

constexpr Network sorting_table(unsigned keys) {
  Network network;
  sorting_steps(keys, [&](unsigned i, unsigned j) { network.add(i, j); });
  return network;
}

/// Leaves out the keys from `present` on, which count as infinite. If `mirrored`, it merges two
/// ascending halves, by comparing them from the middle outwards in its first stage.
constexpr Network merging_table(unsigned keys, unsigned present, bool mirrored) {
  Network network;
  merging_steps(keys, [&](unsigned i, unsigned j) {
    if (mirrored && j - i == keys / 2) j = keys - 1 - i;
    if (j < present) network.add(i, j);
  });
  return network;
}

}  // namespace permsea::engine
