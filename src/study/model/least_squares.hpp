// Least squares by Householder's QR. Every sum runs in a fixed order and the only function used is
// the square root, so the bits are the same on any machine.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace permsea::study {

/// A vector without its zeros.
struct SparseVector {
  explicit SparseVector(std::span<const double> whole);

  [[nodiscard]] double dot(std::span<const double> other) const;

  std::vector<std::pair<std::uint32_t, double>> entries;
};

/// Takes a matrix column by column, and keeps those that the earlier ones do not determine.
class Qr {
 public:
  /// With `swaps_rows`, columns that share no row cost next to nothing, if they come first.
  explicit Qr(std::size_t rows, bool swaps_rows = false) : rows_(rows), swaps_rows_(swaps_rows) {}

  /// Keeps `column` if more than `tolerance` of its length lies outside the span of those kept.
  /// The default is that of R's lm().
  bool add(std::vector<double> column, double tolerance = 1e-7);

  [[nodiscard]] std::size_t rank() const { return r_.size(); }

  /// Replaces each of `Lanes` vectors y, stored as [row][lane], by Q'y: rank() effects, and then
  /// the residuals in an orthonormal basis. A lane's result does not depend on the number of lanes.
  template <std::size_t Lanes = 1>
  void to_effects(std::span<double> y) const {
    for (std::size_t k = 0; k < rank(); ++k) {
      for (std::size_t lane = 0; lane < Lanes; ++lane)
        std::swap(y[k * Lanes + lane], y[pivots_[k] * Lanes + lane]);
      reflect<Lanes>(k, y.data());
    }
  }

  /// One for each column that was kept.
  [[nodiscard]] std::vector<double> coefficients(std::vector<double> y) const;

  /// The weights on the effects that make up these `weights` on the coefficients.
  [[nodiscard]] std::vector<double> on_effects(std::vector<double> weights) const;
  /// The opposite of to_effects(). `effects` are padded with zeros.
  [[nodiscard]] std::vector<double> from_effects(std::vector<double> effects) const;

  /// An orthonormal basis of the columns' span, as [row][column].
  [[nodiscard]] std::vector<double> basis() const;

 private:
  template <std::size_t Lanes>
  void reflect(std::size_t k, double* y) const {
    y += k * Lanes;
    std::array<double, Lanes> dots = {};
    for (const auto& [i, entry] : normals_[k].entries) {
      for (std::size_t lane = 0; lane < Lanes; ++lane) dots[lane] += entry * y[i * Lanes + lane];
    }
    for (const auto& [i, stored] : normals_[k].entries) {
      const double entry = stored;
      for (std::size_t lane = 0; lane < Lanes; ++lane) y[i * Lanes + lane] -= entry * dots[lane];
    }
  }

  std::size_t rows_;
  bool swaps_rows_;
  std::vector<std::size_t> pivots_;    ///< The row that changes places with row k, before
  std::vector<SparseVector> normals_;  ///< reflection k, from row k on; of length root 2.
  std::vector<SparseVector> r_;        ///< Each column of R, above
  std::vector<double> diagonal_;       ///< its diagonal.
};

/// One column of a matrix that is stored as [row][column].
[[nodiscard]] std::vector<double> column_of(std::span<const double> matrix, std::size_t columns,
                                            std::size_t column);

[[nodiscard]] double dot(std::span<const double> a, std::span<const double> b);

/// Takes from `vector` its parts along the orthonormal `others`, and gives the rest a length of 1.
/// Returns false if next to nothing is left.
bool orthonormalise(std::vector<double>& vector, std::span<const std::vector<double>> others);

/// Cholesky's factor L of a symmetric matrix whose entries are at most about 1. A column that the
/// earlier ones determine gets zeros.
class Cholesky {
 public:
  /// Only the lower triangle of `matrix` is read.
  Cholesky(std::vector<double> matrix, std::size_t size);

  [[nodiscard]] std::size_t rank() const { return rank_; }
  /// Replaces b by the x of L x = b. Returns false if there is none.
  bool forward(std::span<double> b) const;
  /// The same for L' x = b, with 0 where x is free.
  void backward(std::span<double> b) const;

 private:
  std::vector<double> factor_;
  std::vector<std::size_t> starts_;  ///< Each row is 0 before this column.
  std::size_t size_;
  std::size_t rank_ = 0;
};

}  // namespace permsea::study
