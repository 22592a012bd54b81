// Least squares by Householder's QR. Every sum runs in a fixed order and the only function used is
// the square root, so the bits are the same on any machine.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/study.hpp"

namespace permsea::study {

/// Takes a matrix column by column, and keeps those that the earlier ones do not determine.
class Qr {
 public:
  explicit Qr(std::size_t rows) : rows_(rows) {}

  /// Keeps `column` if more than `tolerance` of its length lies outside the span of those kept.
  /// The default is that of R's lm().
  bool add(std::vector<double> column, double tolerance = 1e-7);

  [[nodiscard]] std::size_t rank() const { return r_.size(); }
  [[nodiscard]] double diagonal(std::size_t column) const { return r_[column].back(); }

  /// Replaces each of `Lanes` vectors y, stored as [row][lane], by Q'y: rank() effects, and then
  /// the residuals in an orthonormal basis. A lane's result does not depend on the number of lanes.
  template <std::size_t Lanes = 1>
  void to_effects(std::span<double> y) const {
    for (std::size_t k = 0; k < rank(); ++k) reflect<Lanes>(k, y.data());
  }

  /// One for each column that was kept.
  [[nodiscard]] std::vector<double> coefficients(std::vector<double> y) const;

  /// An orthonormal basis of the columns' span, as [row][column].
  [[nodiscard]] std::vector<double> basis() const;

 private:
  template <std::size_t Lanes>
  void reflect(std::size_t k, double* y) const {
    const std::vector<double>& normal = normals_[k];
    y += k * Lanes;
    std::array<double, Lanes> dots = {};
    for (std::size_t i = 0; i < normal.size(); ++i) {
      for (std::size_t lane = 0; lane < Lanes; ++lane)
        dots[lane] += normal[i] * y[i * Lanes + lane];
    }
    for (std::size_t i = 0; i < normal.size(); ++i) {
      const double entry = normal[i];
      for (std::size_t lane = 0; lane < Lanes; ++lane) y[i * Lanes + lane] -= entry * dots[lane];
    }
  }

  std::size_t rows_;
  std::vector<std::vector<double>> normals_;  ///< Of reflection k, from row k on; of length root 2.
  std::vector<std::vector<double>> r_;        ///< Each column of R, down to the diagonal.
};

/// One column of a matrix that is stored as [row][column].
[[nodiscard]] std::vector<double> column_of(std::span<const double> matrix, std::size_t columns,
                                            std::size_t column);

/// The design of a contrast, rewritten so that its last coefficient is the contrast.
class ContrastDesign {
 public:
  explicit ContrastDesign(const Contrast& contrast);

  [[nodiscard]] const Qr& qr() const { return qr_; }

  /// What the samples that have a value say of one gene.
  struct Support {
    std::uint32_t residual_df = 0;
    /// The contrast's standard error with every sample, over that with these. 0 if these cannot
    /// estimate it.
    double precision = 1;
  };

  /// Fits `values`, one for each of the contrast's samples, without those that are NaN, and puts
  /// the fitted values in their place. A fit to all of them then has the same contrast and
  /// residuals.
  Support fill_gaps(std::span<double> values) const;

 private:
  Qr qr_;
  std::vector<double> basis_;
};

}  // namespace permsea::study
