#include "study/model/least_squares.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/require.hpp"

namespace permsea::study {
namespace {

/// Of a basis vector's squared length, the least that the samples with a value must hold.
constexpr double least_pivot = 1e-9;

double dot(const double* a, const double* b, std::size_t count) {
  return std::inner_product(a, a + count, b, 0.0);
}

/// Cholesky's factor L, in the lower triangle of `gram`. A column that the earlier ones determine
/// gets zeros. Returns the rank.
std::size_t factorise(std::vector<double>& gram, std::size_t size) {
  std::size_t rank = 0;
  for (std::size_t i = 0; i < size; ++i) {
    double* const row = &gram[i * size];
    for (std::size_t j = 0; j < i; ++j) {
      const double* const earlier = &gram[j * size];
      row[j] = earlier[j] > 0 ? (row[j] - dot(row, earlier, j)) / earlier[j] : 0;
    }
    const double pivot = row[i] - dot(row, row, i);
    row[i] = pivot > least_pivot ? std::sqrt(pivot) : 0;
    rank += pivot > least_pivot ? 1 : 0;
  }
  return rank;
}

/// Replaces b by the x of L L' x = b, with 0 for the columns that factorise() passed over.
void solve(const std::vector<double>& factor, std::vector<double>& b) {
  const std::size_t size = b.size();
  for (std::size_t i = 0; i < size; ++i) {
    const double* const row = &factor[i * size];
    b[i] = row[i] > 0 ? (b[i] - dot(row, b.data(), i)) / row[i] : 0;
  }
  for (std::size_t i = size; i-- > 0;) {
    const double* const row = &factor[i * size];
    b[i] = row[i] > 0 ? b[i] / row[i] : 0;
    for (std::size_t j = 0; j < i; ++j) b[j] -= row[j] * b[i];
  }
}

}  // namespace

bool Qr::add(std::vector<double> column, double tolerance) {
  PERMSEA_REQUIRE(column.size() == rows_);
  const double length = std::sqrt(dot(column.data(), column.data(), rows_));
  to_effects(column);
  std::vector<double> normal(column.begin() + rank(), column.end());
  const double outside = std::sqrt(dot(normal.data(), normal.data(), normal.size()));
  if (!(outside > tolerance * length)) return false;

  const double image = normal[0] > 0 ? -outside : outside;  // The sign that cancels nothing.
  const double scale = std::sqrt(outside) * std::sqrt(outside + std::abs(normal[0]));
  normal[0] -= image;
  for (double& entry : normal) entry /= scale;
  column.resize(rank());
  column.push_back(image);
  normals_.push_back(std::move(normal));
  r_.push_back(std::move(column));
  return true;
}

std::vector<double> Qr::coefficients(std::vector<double> y) const {
  to_effects(y);
  y.resize(rank());
  for (std::size_t k = rank(); k-- > 0;) {
    y[k] /= diagonal(k);
    for (std::size_t i = 0; i < k; ++i) y[i] -= r_[k][i] * y[k];
  }
  return y;
}

std::vector<double> Qr::basis() const {
  std::vector<double> matrix(rows_ * rank());
  for (std::size_t column = 0; column < rank(); ++column) {
    std::vector<double> unit(rows_);
    unit[column] = 1;
    for (std::size_t k = column + 1; k-- > 0;) reflect<1>(k, unit.data());
    for (std::size_t row = 0; row < rows_; ++row) matrix[row * rank() + column] = unit[row];
  }
  return matrix;
}

std::vector<double> column_of(std::span<const double> matrix, std::size_t columns,
                              std::size_t column) {
  std::vector<double> values(matrix.size() / columns);
  for (std::size_t row = 0; row < values.size(); ++row)
    values[row] = matrix[row * columns + column];
  return values;
}

// With weights c and a pivot k, the columns X_j - (c_j / c_k) X_k and then X_k / c_k span what X
// does, and the coefficient of the last is the sum of c_j times that of X_j.
ContrastDesign::ContrastDesign(const Contrast& contrast) : qr_(contrast.samples.size()) {
  const std::vector<double>& weights = contrast.combination;
  const std::size_t pivot =
      std::ranges::max_element(weights, {}, [](double w) { return std::abs(w); }) - weights.begin();
  std::vector<double> last = column_of(contrast.design, weights.size(), pivot);
  for (double& entry : last) entry /= weights[pivot];
  for (std::size_t j = 0; j < weights.size(); ++j) {
    if (j == pivot) continue;
    std::vector<double> column = column_of(contrast.design, weights.size(), j);
    for (std::size_t row = 0; row < column.size(); ++row) column[row] -= weights[j] * last[row];
    qr_.add(std::move(column), 0);
  }
  qr_.add(std::move(last), 0);
  PERMSEA_REQUIRE(qr_.rank() == weights.size());
  basis_ = qr_.basis();
}

// In the orthonormal basis Q the normal equations are well conditioned, and their matrix is the
// identity less the missing rows' products, which is cheap when few are missing.
ContrastDesign::Support ContrastDesign::fill_gaps(std::span<double> values) const {
  const std::size_t size = qr_.rank();
  const std::size_t present =
      std::ranges::count_if(values, [](double x) { return !std::isnan(x); });
  if (present == values.size()) return {static_cast<std::uint32_t>(present - size), 1};

  std::vector<double> gram(size * size);
  std::vector<double> fit(size);
  for (std::size_t i = 0; i < size; ++i) gram[i * size + i] = 1;
  for (std::size_t sample = 0; sample < values.size(); ++sample) {
    const double* const row = &basis_[sample * size];
    if (!std::isnan(values[sample])) {
      for (std::size_t i = 0; i < size; ++i) fit[i] += row[i] * values[sample];
      continue;
    }
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j <= i; ++j) gram[i * size + j] -= row[i] * row[j];
    }
  }
  const std::size_t rank = std::min(factorise(gram, size), present);
  solve(gram, fit);
  for (std::size_t sample = 0; sample < values.size(); ++sample) {
    if (std::isnan(values[sample])) values[sample] = dot(&basis_[sample * size], fit.data(), size);
  }
  return {static_cast<std::uint32_t>(present - rank), gram.back()};
}

}  // namespace permsea::study
