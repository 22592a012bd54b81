// The scores of the permutations that will be asked for twice, so that they are scored once.
#pragma once

#include <optional>
#include <vector>

#include "core/open_file.hpp"
#include "core/problem.hpp"

namespace permsea::engine {

/// Scores are given as CpuScorer writes them. The first are held in memory, and the rest in a
/// temporary file. Those that the disk refuses are simply not known. Threads may remember and
/// recall at once, for different permutations.
class RepeatedScores {
 public:
  explicit RepeatedScores(u64 memory = 16'000'000) : memory_(memory) {}

  /// Forgets any scores that `problem` would not give, and makes space for those that it repeats.
  void serve(const Problem& problem);

  void remember(Range range, const i32* scores, std::size_t stride);

  /// Writes the scores and forgets them, if all are known.
  [[nodiscard]] bool recall(Range range, i32* scores, std::size_t stride);

 private:
  [[nodiscard]] u64 row_bytes() const { return source_.rows() * sizeof(i32); }

  u64 memory_;
  Problem source_;
  std::vector<char> is_known_;          ///< By permutation.
  std::vector<std::vector<i32>> held_;  ///< [permutation][row]
  std::optional<OpenFile> file_;        ///< The same, for the permutations after those.
};

}  // namespace permsea::engine
