// Counts to log values, by the definitions and defaults of edgeR's filterByExpr, calcNormFactors
// (TMM; Robinson and Oshlack 2010) and cpm(log = TRUE).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace permsea::study {

/// Some samples of a matrix that is stored as [gene][sample].
struct Columns {
  std::span<double> matrix;
  std::size_t width = 0;
  std::span<const std::uint32_t> samples;

  [[nodiscard]] std::size_t genes() const { return matrix.size() / width; }
  [[nodiscard]] double& at(std::size_t gene, std::size_t column) const {
    return matrix[gene * width + samples[column]];
  }
};

/// Each sample's sum over `genes`.
[[nodiscard]] std::vector<double> library_sizes(const Columns& counts,
                                                std::span<const std::uint32_t> genes);

/// The size of the smallest group of a design, stored as [sample][coefficient]: one over its
/// largest leverage, and discounted beyond 10.
[[nodiscard]] double samples_needed(std::span<const double> design, std::size_t samples);

/// Those of `genes` that have 1.5 times `least_count` reads in all and, in `needed` samples, the
/// share of the library that `least_count` reads are of the median one. Requires libraries above 0.
[[nodiscard]] std::vector<std::uint32_t> expressed_genes(const Columns& counts,
                                                         std::span<const std::uint32_t> genes,
                                                         double needed, double least_count);

/// Factors with a product of 1. Requires libraries above 0, and a count in each of `genes`.
[[nodiscard]] std::vector<double> tmm_factors(const Columns& counts,
                                              std::span<const std::uint32_t> genes,
                                              std::span<const double> libraries, unsigned threads);

/// Replaces every gene's counts by log2 counts per million, with a prior count of 2.
void to_log_cpm(const Columns& counts, std::span<const double> libraries,
                std::span<const double> factors, unsigned threads);

/// R's default quantile (type 7). Reorders `values`, which must not be empty.
[[nodiscard]] double quantile(std::span<double> values, double share);

}  // namespace permsea::study
