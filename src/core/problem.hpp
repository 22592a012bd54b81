// All that an engine needs to score and count the permutations of one contrast.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/options.hpp"

namespace permsea {

namespace engine {
class Stages;
}

/// The indices from `begin` up to but not including `end`.
struct Range {
  u64 begin = 0;
  u64 end = 0;
  [[nodiscard]] u64 size() const { return end - begin; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(begin, end);
  }
};

/// What is counted across the sets of each permutation, for FDR and FWER. Empty if nothing is.
struct JointCuts {
  std::vector<double> scales;  ///< [row][sign], for scaled_score().
  std::vector<i32> cuts;       ///< Ascending.
  std::vector<u32> guide;      ///< A value has reached at least guide[guide_entry(value)] cuts.

  JointCuts() = default;
  JointCuts(std::vector<double> row_scales, std::vector<i32> ascending);

  [[nodiscard]] bool empty() const { return cuts.empty(); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(scales, cuts, guide);
  }
};

/// Cheap to copy, and safe to read from several threads. Its null packs it for other ranks.
struct Problem {
  Alternative alternative = Alternative::two_sided;
  u64 seed = 0;
  bool exhaustive = false;  ///< Permutations are enumerated, and not drawn at random.
  u32 genes = 0;
  std::vector<u32> sizes;  ///< The set size of each null row; from 1 to genes - 1.

  u32 bins = 0;
  u64 kept = 0;  ///< The scores of permutations below this are kept.
  /// Each row's scores are counted between its ascending cuts, which include 0 and 1.
  std::vector<u32> cut_offsets;
  std::vector<i32> cuts;
  JointCuts joint;
  u64 repeated = 0;  ///< Permutations below this will be asked for again, with joint cuts.

  /// How its null turns the number of a permutation into scores. It holds the bulky data.
  std::shared_ptr<const engine::Stages> stages;

  [[nodiscard]] u32 rows() const { return sizes.size(); }
  [[nodiscard]] std::span<const i32> cuts_of(u32 row) const {
    return std::span(cuts).subspan(cut_offsets[row], cut_offsets[row + 1] - cut_offsets[row]);
  }
  /// Where a row's counts start in Tally::between: each has one more than it has cuts.
  [[nodiscard]] std::size_t between_offset(u32 row) const { return cut_offsets[row] + row; }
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

  template <class Archive>
  void serialize(Archive& archive) {
    archive(size, score);
  }
};

/// The answer to a TailQuery, in natural logarithms.
struct TailEstimate {
  enum class Kind : u64 { failed, sampled, exact };
  TailQuery query;
  Kind kind = Kind::failed;
  double log_p = 0;  ///< If exact, already divided by the chance of the score's sign.
  double error = 0;  ///< Of log_p.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(query, kind, log_p, error);
  }
};

/// The standard error of log p that --precision asks for: `precision` in log2 at p = 1e-6, growing
/// as the root of -log p. Near p = 1 it stays what it is at 0.1.
[[nodiscard]] inline double target_error(double precision, double log_p) {
  return precision * LN_2 * sqrt(larger(log_p / portable_log(1e-6), 1.0 / 6));
}

}  // namespace permsea
