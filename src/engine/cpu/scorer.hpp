// One thread's means to score batches of permutations.
#pragma once

#include <memory>

#include "core/problem.hpp"

namespace permsea::engine {

class Scorer {
 public:
  virtual ~Scorer() = default;

  /// The most permutations that one call takes.
  [[nodiscard]] virtual u32 batch() const = 0;

  /// Writes scores[row * stride + i] for permutation range.begin + i. `problem` must have the id
  /// of the one that the scorer was made for.
  virtual void score(const Problem& problem, Range range, i32* scores, std::size_t stride) = 0;
};

[[nodiscard]] std::unique_ptr<Scorer> make_gene_set_scorer(const Problem& problem);

[[nodiscard]] std::unique_ptr<Scorer> make_label_scorer(const Problem& problem);

}  // namespace permsea::engine
