// One thread's means to score batches of permutations.
#pragma once

#include <memory>

#include "core/problem.hpp"
#include "engine/inputs.hpp"

namespace permsea::engine {

class CpuScorer {
 public:
  virtual ~CpuScorer() = default;

  /// The most permutations that one call takes.
  [[nodiscard]] virtual u32 batch() const = 0;

  /// Writes scores[row * stride + i] for permutation range.begin + i. `problem` must share
  /// scorers with the one that this was made for.
  virtual void score(const Problem& problem, Range range, i32* scores, std::size_t stride) = 0;
};

/// The stage that gives every gene a sort key under each permutation.
class CpuKeys {
 public:
  /// The most permutations that one call takes. They share each read of the data.
  static constexpr u32 batch = 16;

  virtual ~CpuKeys() = default;

  /// Writes keys[i * stride + gene] for permutation range.begin + i. It may also write padding, up
  /// to a whole PANEL of genes.
  virtual void write(const Problem& problem, Range range, u32* keys, std::size_t stride) = 0;
};

// What these return refers to their inputs, and must not outlive them.

[[nodiscard]] std::unique_ptr<CpuKeys> make_label_keys(const Experiment& experiment);
[[nodiscard]] std::unique_ptr<CpuKeys> make_rotation_keys(const Rotations& rotations);
[[nodiscard]] std::unique_ptr<CpuKeys> make_cell_keys(const CellDraws& draws);

/// Ranks the genes by `keys`, and scores `sets` on that ranking.
[[nodiscard]] std::unique_ptr<CpuScorer> make_fixed_set_scorer(const Problem& problem,
                                                               const FixedSets& sets,
                                                               std::unique_ptr<CpuKeys> keys);

/// Draws a random set of each size, and scores it on `list`.
[[nodiscard]] std::unique_ptr<CpuScorer> make_gene_set_scorer(const Problem& problem,
                                                              const RankedList& list);

}  // namespace permsea::engine
