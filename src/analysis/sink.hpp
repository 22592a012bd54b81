// Where blocks go. A sink that keeps no checkpoints needs only add().
#pragma once

#include <vector>

#include "analysis/block.hpp"

namespace permsea::analysis {

/// save() and add() are called one at a time, though not always on one thread. restore() may be
/// called beside them, for a later block.
class Sink {
 public:
  virtual ~Sink() = default;

  /// How many blocks at the start an earlier run finished and saved.
  [[nodiscard]] virtual std::size_t finished_blocks() const { return 0; }

  /// Puts a fresh block into the state in which it was last saved, if it ever was.
  virtual void restore(Block& /*block*/) const {}

  /// Keeps the block's states for a later run. Saving a finished block commits it.
  virtual void save(const Block& /*block*/) {}

  /// Takes the results of each block in turn, from the first.
  virtual void add(std::vector<ContrastResult> results) = 0;
};

}  // namespace permsea::analysis
