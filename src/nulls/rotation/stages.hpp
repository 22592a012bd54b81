// The stages of the rotation null. A null list is the rotated t of every gene, plus the excess of a
// gene drawn at random. It is ranked, and every set is scored with the observed list's weights,
// position by position.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nulls/null.hpp"

namespace permsea::nulls {

/// The genes of Contrast::genes, in that order. Under a unit vector r, a gene with coordinates u
/// has the effect b = r . u, and t = b / sqrt((d0 s0^2 + |u|^2 - b^2) / (d0 + d)).
struct RotatedGenes {
  u32 dimensions = 0;               ///< 1 + d: the effect and at least one residual.
  std::vector<double> coordinates;  ///< [gene][dimension]; the effect is first, and already shrunk.
  std::vector<double> prior_variances;  ///< s0^2, by gene.
  std::vector<double> excess;           ///< By gene.
  double prior_df = 0;                  ///< d0; may be infinite.
  /// If not 0, the first so many coordinates are effects, which are ranked by their size together.
  u32 joint_effects = 0;
  std::vector<double> sds =
      {};  ///< If given, a gene draws its excess from genes with one like its own.
};

/// Ranks the genes by `observed_t`, scores the sets, and makes the problem that rotates `genes`.
/// Its sets are counted jointly after a pilot, so summarise_jointly() gives its results.
///
/// Requires that every value is finite but the prior degrees of freedom.
[[nodiscard]] Prepared prepare_rotations(const RotatedGenes& genes, const Study& study,
                                         u32 contrast, const Options& options,
                                         std::span<const double> observed_t, Notices& notices);

/// As Null::narrowed().
[[nodiscard]] Problem narrowed_rotations(const Problem& problem, std::span<const u32> rows);

/// Such a problem as bytes for another rank, and back.
[[nodiscard]] std::vector<std::uint8_t> pack_rotations(const Problem& problem);
[[nodiscard]] Problem unpack_rotations(std::span<const std::uint8_t> bytes);

}  // namespace permsea::nulls
