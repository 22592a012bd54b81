// The data that the engines' stages read. A null fills these and chooses the stages.
#pragma once

#include <vector>

#include "core/arithmetic.hpp"
#include "core/options.hpp"

namespace permsea::engine {

/// The null of random gene sets. Problem::sizes ascend.
struct RankedList {
  std::vector<double> weights;  ///< By position.
  bool exact = true;  ///< The weights are integers within the bound of kernels/shared/score.h.
  bool unweighted = false;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(weights, exact, unweighted);
  }
};

/// The null of shuffled labels. Layouts are given in kernels/shared/metric.h and labels.h.
struct Experiment {
  Metric metric = Metric::signal2noise;
  bool has_missing = false;
  double key_scale = 1;
  double exponent = 1;
  double full_weight = 1;
  LabelSums complete = {};  ///< `second` and `y` of a gene without missing values, where fixed.
  std::vector<double> values;
  std::vector<double> totals;
  std::vector<double> labels;
  std::vector<u32> first_arrangement;
  std::vector<u32> block_offsets;
  std::vector<u64> block_counts;
  std::vector<u32> members;  ///< Each row's genes, one row after another.

  [[nodiscard]] u32 samples() const { return labels.size(); }
  [[nodiscard]] u32 blocks() const { return block_counts.size(); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(metric, has_missing, key_scale, exponent, full_weight, complete.second, complete.y,
            values, totals, labels, first_arrangement, block_offsets, block_counts, members);
  }
};

}  // namespace permsea::engine
