// The data that the engines' stages read. A null fills these and chooses the stages.
#pragma once

#include <algorithm>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/options.hpp"
#include "core/study.hpp"

namespace permsea::engine {

/// A list on which random sets are scored. Problem::sizes ascend.
struct RankedList {
  std::vector<double> weights;  ///< By position.
  bool exact = true;  ///< The weights are integers within the bound of kernels/shared/score.h.
  bool unweighted = false;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(weights, exact, unweighted);
  }
};

/// Samples whose labels are shuffled. Layouts are given in kernels/shared/metric.h and labels.h.
struct Experiment {
  Metric metric = Metric::signal2noise;
  bool has_missing = false;
  double key_scale = 1;
  LabelSums complete = {};  ///< `second` and `y` of a gene without missing values, where fixed.
  std::vector<double> values;
  std::vector<double> totals;
  std::vector<double> labels;
  std::vector<u32> first_arrangement;
  std::vector<u32> block_offsets;
  std::vector<u64> block_counts;

  [[nodiscard]] u32 samples() const { return labels.size(); }
  [[nodiscard]] u32 blocks() const { return block_counts.size(); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(metric, has_missing, key_scale, complete.second, complete.y, values, totals, labels,
            first_arrangement, block_offsets, block_counts);
  }
};

/// Genes whose effects and residuals are rotated, as kernels/shared/rotation.h lays them out.
struct Rotations {
  u32 dimensions = 0;
  float inverse_df = 0;
  std::vector<float> coordinates;
  std::vector<float> excess;  ///< By gene, and then from the first again, for a strip more.
  /// If not 0, genes are ranked by the size of this many effects together, with no sign.
  u32 joint_effects = 0;
  u32 donors = 0;  ///< A gene draws its excess from this many around it.

  [[nodiscard]] u32 effects() const { return std::max(joint_effects, 1U); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(dimensions, inverse_df, coordinates, excess, joint_effects, donors);
  }
};

/// Control cells, of which each draw sums so many. The vectors of genes are padded as the cells
/// are.
struct CellDraws {
  std::shared_ptr<const ControlCells> controls;
  u32 drawn = 0;
  std::vector<i32> offsets;  ///< This and the next are for key_of_cells().
  std::vector<float> scales;
  std::vector<float> excess;  ///< Each gene gets one of these at random. Empty for none.
};

/// Sets that keep their genes, while each permutation ranks the genes anew by their keys.
struct FixedSets {
  std::vector<u32> members;  ///< Each row's genes, one row after another. See has_mirrored().

  // No weight exceeds `full_weight`, which keeps the running sums exact. Either every list has
  // `weights`, or if that is empty each has its own, by weight_of_key().
  double full_weight = 1;
  std::vector<u32> weights;  ///< By position.
  double exponent = 1;

  /// A member that is numbered `genes` higher than its gene stands at that gene's mirrored
  /// position.
  [[nodiscard]] bool has_mirrored(u32 genes) const {
    return std::ranges::any_of(members, [=](u32 member) { return member >= genes; });
  }
  [[nodiscard]] bool has_fixed_weights() const { return !weights.empty(); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(members, full_weight, weights, exponent);
  }
};

}  // namespace permsea::engine
