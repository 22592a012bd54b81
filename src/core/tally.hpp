// Integer counts and sums over permutations. Tallies add, so threads, devices, ranks and
// checkpoints all combine by one operation, in any order.
#pragma once

#include <vector>

#include "core/problem.hpp"

namespace permsea {

__extension__ using u128 = unsigned __int128;

template <class Count, class Sum>
struct Counters {
  Counters() = default;
  /// All zero, in the shape that `problem` asks for.
  explicit Counters(const Problem& problem)
      : histogram(std::size_t{problem.rows()} * problem.bins),
        between(problem.between_offset(problem.rows())),
        sums(std::size_t{problem.rows()} * SUMS_PER_ROW),
        highest(problem.joint.empty() ? 0 : problem.joint.cuts.size() + 1),
        lowest(highest.size()),
        shares(highest.size()) {}

  u64 permutations = 0;
  std::vector<Count> histogram;  ///< [row][bin]
  std::vector<Count> between;    ///< [row][number of the row's cuts that the score reaches]
  std::vector<Sum> sums;         ///< [row][SUMS_PER_ROW]

  // By the number of joint cuts that a scaled score reaches:
  std::vector<Count> highest;  ///< each permutation's highest,
  std::vector<Count> lowest;   ///< its lowest,
  std::vector<Sum> shares;     ///< and all of them, as parts of WHOLE_SHARE for each sign.

  bool operator==(const Counters&) const = default;
};

/// What a thread or device counts at one go, in narrow types.
using PartialTally = Counters<u32, u64>;
inline constexpr u64 most_in_partial_tally = u64{1} << 30;

/// A default-constructed Tally is zero in any shape.
struct Tally : Counters<u64, u128> {
  std::vector<i32> kept;  ///< [permutation][row]; zero, or absent, where not yet scored.

  void add(const PartialTally& other);
  void add(const Tally& other);

  /// Stores those of scores[row][i], for permutation range.begin + i, that `problem` keeps.
  /// `stride` parts the rows.
  void keep(const Problem& problem, Range range, const i32* scores, std::size_t stride);

  bool operator==(const Tally&) const = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(permutations, histogram, between, sums, highest, lowest, shares, kept);
  }
};

}  // namespace permsea
