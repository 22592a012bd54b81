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

[[nodiscard]] std::unique_ptr<CpuScorer> make_gene_set_scorer(const Problem& problem,
                                                              const RankedList& list);

[[nodiscard]] std::unique_ptr<CpuScorer> make_label_scorer(const Problem& problem,
                                                           const Experiment& experiment);

}  // namespace permsea::engine
