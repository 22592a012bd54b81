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

double dot_of_arrays(const double* a, const double* b, std::size_t count) {
  // A long sum is taken in parts, so that no addition waits for the one before.
  constexpr std::size_t parts = 8;
  std::array<double, parts> sums = {};
  const std::size_t whole = count < 4 * parts ? 0 : count / parts * parts;
  for (std::size_t i = 0; i < whole; i += parts) {
    for (std::size_t j = 0; j < parts; ++j) sums[j] += a[i + j] * b[i + j];
  }
  return std::inner_product(a + whole, a + count, b + whole,
                            whole == 0 ? 0.0 : std::accumulate(sums.begin(), sums.end(), 0.0));
}

}  // namespace

SparseVector::SparseVector(std::span<const double> whole) {
  for (std::uint32_t i = 0; i < whole.size(); ++i) {
    if (whole[i] != 0) entries.emplace_back(i, whole[i]);
  }
}

double SparseVector::dot(std::span<const double> other) const {
  double sum = 0;
  for (const auto& [i, entry] : entries) sum += entry * other[i];
  return sum;
}

bool Qr::add(std::vector<double> column, double tolerance) {
  PERMSEA_REQUIRE(column.size() == rows_);
  const double length = std::sqrt(dot_of_arrays(column.data(), column.data(), rows_));
  to_effects(column);
  std::vector<double> normal(column.begin() + rank(), column.end());
  const double outside = std::sqrt(dot_of_arrays(normal.data(), normal.data(), normal.size()));
  if (!(outside > tolerance * length)) return false;

  const auto pivot =
      swaps_rows_ ? std::ranges::find_if(normal, [](double x) { return x != 0; }) : normal.begin();
  pivots_.push_back(rank() + (pivot - normal.begin()));
  std::swap(normal[0], *pivot);
  const double image = normal[0] > 0 ? -outside : outside;  // The sign that cancels nothing.
  const double scale = std::sqrt(outside) * std::sqrt(outside + std::abs(normal[0]));
  normal[0] -= image;
  for (double& entry : normal) entry /= scale;
  column.resize(rank());
  diagonal_.push_back(image);
  normals_.emplace_back(normal);
  r_.emplace_back(column);
  return true;
}

std::vector<double> Qr::coefficients(std::vector<double> y) const {
  to_effects(y);
  y.resize(rank());
  for (std::size_t k = rank(); k-- > 0;) {
    y[k] /= diagonal_[k];
    for (const auto& [i, entry] : r_[k].entries) y[i] -= entry * y[k];
  }
  return y;
}

std::vector<double> Qr::basis() const {
  std::vector<double> matrix(rows_ * rank());
  for (std::size_t column = 0; column < rank(); ++column) {
    std::vector<double> unit(column + 1);
    unit[column] = 1;
    unit = from_effects(std::move(unit));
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

std::vector<double> Qr::on_effects(std::vector<double> weights) const {
  for (std::size_t k = 0; k < rank(); ++k)
    weights[k] = (weights[k] - r_[k].dot(weights)) / diagonal_[k];
  return weights;
}

std::vector<double> Qr::from_effects(std::vector<double> effects) const {
  // The reflections past the last effect would change nothing.
  const std::size_t reached = std::min(rank(), effects.size());
  effects.resize(rows_);
  for (std::size_t k = reached; k-- > 0;) {
    reflect<1>(k, effects.data());
    std::swap(effects[k], effects[pivots_[k]]);
  }
  return effects;
}

double dot(std::span<const double> a, std::span<const double> b) {
  return dot_of_arrays(a.data(), b.data(), a.size());
}

bool orthonormalise(std::vector<double>& vector, std::span<const std::vector<double>> others) {
  const double before = std::sqrt(dot(vector, vector));
  for (const std::vector<double>& other : others) {
    const double along = dot(vector, other);
    for (std::size_t i = 0; i < vector.size(); ++i) vector[i] -= along * other[i];
  }
  const double length = std::sqrt(dot(vector, vector));
  if (!(length > 1e-7 * before)) return false;
  for (double& entry : vector) entry /= length;
  return true;
}

Cholesky::Cholesky(std::vector<double> matrix, std::size_t size)
    : factor_(std::move(matrix)), size_(size) {
  for (std::size_t i = 0; i < size; ++i) {
    double* const row = &factor_[i * size];
    const std::size_t start =
        starts_.emplace_back(std::find_if(row, row + i, [](double x) { return x != 0; }) - row);
    for (std::size_t j = start; j < i; ++j) {
      const double* const earlier = &factor_[j * size];
      const std::size_t from = std::max(start, starts_[j]);
      row[j] = earlier[j] > 0
                   ? (row[j] - dot_of_arrays(row + from, earlier + from, j - from)) / earlier[j]
                   : 0;
    }
    const double pivot = row[i] - dot_of_arrays(row + start, row + start, i - start);
    row[i] = pivot > least_pivot ? std::sqrt(pivot) : 0;
    rank_ += pivot > least_pivot ? 1 : 0;
  }
}

bool Cholesky::forward(std::span<double> b) const {
  bool fits = true;
  for (std::size_t i = 0; i < size_; ++i) {
    const double* const row = &factor_[i * size_];
    const double left =
        b[i] - dot_of_arrays(row + starts_[i], b.data() + starts_[i], i - starts_[i]);
    b[i] = row[i] > 0 ? left / row[i] : 0;
    fits = fits && (row[i] > 0 || std::abs(left) < 1e-6);
  }
  return fits;
}

void Cholesky::backward(std::span<double> b) const {
  for (std::size_t i = size_; i-- > 0;) {
    const double* const row = &factor_[i * size_];
    b[i] = row[i] > 0 ? b[i] / row[i] : 0;
    for (std::size_t j = starts_[i]; j < i; ++j) b[j] -= row[j] * b[i];
  }
}

}  // namespace permsea::study
