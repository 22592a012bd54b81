// The first two principal components of a contrast's samples.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/study.hpp"

namespace permsea::io {

inline constexpr std::size_t pca_genes = 500;

struct Pca {
  /// For each of Contrast::samples. A component's score of largest size is positive.
  std::array<std::vector<double>, 2> scores;
  std::array<double, 2> shares = {};  ///< Of the variance of the genes that were used.
};

/// From the `pca_genes` most variable of the contrast's genes, centred but not scaled. A missing
/// value counts as its gene's mean. It uses only the four operations and square roots, in a fixed
/// order, so every machine gives the same bits.
[[nodiscard]] Pca principal_components(const Study& study, const Contrast& contrast);

}  // namespace permsea::io
