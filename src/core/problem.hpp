// All that an engine needs to score and count the permutations of one contrast.
#pragma once

#include <span>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/options.hpp"

namespace permsea {

enum class NullModel { labels, genes };

/// The indices from `begin` up to but not including `end`.
struct Range {
  u64 begin = 0;
  u64 end = 0;
  [[nodiscard]] u64 size() const { return end - begin; }
};

/// The null of random gene sets. Problem::sizes ascend.
struct RankedList {
  std::vector<double> weights;  ///< By position.
  bool exact = true;  ///< The weights are integers within the bound of kernels/shared/score.h.
  bool unweighted = false;

  template <class Io>
  void fields(Io& io) {
    io(weights, exact, unweighted);
  }
};

/// The null of shuffled labels. Layouts are given in kernels/shared/metric.h and labels.h.
struct Experiment {
  Metric metric = Metric::signal2noise;
  bool has_missing = false;
  bool exhaustive = false;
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

  template <class Io>
  void fields(Io& io) {
    io(metric, has_missing, exhaustive, key_scale, exponent, full_weight, complete, values, totals,
       labels, first_arrangement, block_offsets, block_counts, members);
  }
};

/// What is counted across the sets of each permutation, for FDR and FWER. Empty if nothing is.
struct JointCuts {
  std::vector<double> scales;  ///< [row][sign], for scaled_score().
  std::vector<i32> cuts;       ///< Ascending.
  /// A value's place is among the `window` cuts from guide[guide_entry(value)].
  std::vector<u32> guide;
  u32 window = 0;

  JointCuts() = default;
  JointCuts(std::vector<double> row_scales, std::vector<i32> ascending);

  [[nodiscard]] bool empty() const { return cuts.empty(); }

  template <class Io>
  void fields(Io& io) {
    io(scales, cuts, guide, window);
  }
};

struct Problem {
  u64 id = 0;  ///< Engines keep what they prepared for as long as this stays the same.
  NullModel null_model = NullModel::genes;
  Alternative alternative = Alternative::two_sided;
  u64 seed = 0;
  u32 genes = 0;
  std::vector<u32> sizes;  ///< The set size of each null row; from 1 to genes - 1.

  u32 bins = 0;
  u64 kept = 0;  ///< The scores of permutations below this are kept.
  /// Each row's scores are counted between its ascending cuts, which include 0 and 1.
  std::vector<u32> cut_offsets;
  std::vector<i32> cuts;
  JointCuts joint;
  u64 repeated = 0;  ///< Permutations below this will be asked for again, with joint cuts.

  RankedList list;
  Experiment experiment;

  [[nodiscard]] u32 rows() const { return sizes.size(); }
  [[nodiscard]] std::span<const i32> cuts_of(u32 row) const {
    return std::span(cuts).subspan(cut_offsets[row], cut_offsets[row + 1] - cut_offsets[row]);
  }
  /// Where a row's counts start in Tally::between: each has one more than it has cuts.
  [[nodiscard]] std::size_t between_offset(u32 row) const { return cut_offsets[row] + row; }

  template <class Io>
  void fields(Io& io) {
    io(id, null_model, alternative, seed, genes, sizes, bins, kept, cut_offsets, cuts, joint,
       repeated, list, experiment);
  }
};

/// The cut that parts scores at least as far from zero as `score`, on its side, from the rest.
[[nodiscard]] inline i32 cut_at(i32 score) { return score > 0 ? score : score + 1; }

/// The cuts at `scores` and around zero, ascending and distinct.
[[nodiscard]] std::vector<i32> cuts_at(std::span<const i32> scores);

/// "How likely is a random set of `size` to score at least as far from zero as `score`?"
struct TailQuery {
  u32 size = 0;
  i32 score = 0;
  // NOLINTNEXTLINE(modernize-use-nullptr): the check mistakes the generated comparison with 0
  auto operator<=>(const TailQuery&) const = default;
};

/// The answer to a TailQuery, in natural logarithms.
struct TailEstimate {
  enum class Kind : u64 { failed, sampled, exact };
  TailQuery query;
  Kind kind = Kind::failed;
  double log_p = 0;  ///< If exact, already divided by the chance of the score's sign.
  double error = 0;  ///< Of log_p.
};

/// The standard error of log p that --precision asks for: `precision` in log2 at p = 1e-6, growing
/// as the root of -log p. Near p = 1 it stays what it is at 0.1.
[[nodiscard]] inline double target_error(double precision, double log_p) {
  return precision * LN_2 * sqrt(larger(log_p / portable_log(1e-6), 1.0 / 6));
}

}  // namespace permsea
