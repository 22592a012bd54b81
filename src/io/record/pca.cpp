#include "io/record/pca.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

namespace permsea::io {
namespace {

using Vector = std::vector<double>;
using Rows = std::vector<Vector>;

// Two components that this cannot tell apart differ by under 1 % in variance.
constexpr int most_iterations = 1000;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add_multiple(Vector& sum, double factor, const Vector& row) {
  double* const to = sum.data();
  const double* const from = row.data();
  for (std::size_t i = 0, count = sum.size(); i < count; ++i) to[i] += factor * from[i];
}

// The rows, weighted by `factors` and added up.
Vector combined(const Rows& rows, const Vector& factors) {
  Vector sum(rows.front().size());
  for (std::size_t i = 0; i < rows.size(); ++i) add_multiple(sum, factors[i], rows[i]);
  return sum;
}

// Returns the length that it had.
double normalise(Vector& vector) {
  const double length = std::sqrt(dot(vector, vector));
  for (double& value : vector) value = length > 0 ? value / length : 0;
  return length;
}

void centre(const Study& study, const Contrast& contrast, std::uint32_t gene, Vector& row) {
  const double* const values = &study.expression[gene * study.samples.size()];
  row.resize(contrast.samples.size());
  double sum = 0;
  std::size_t count = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    row[i] = values[contrast.samples[i]];
    if (std::isnan(row[i])) continue;
    sum += row[i];
    ++count;
  }
  const double mean = sum / count;
  for (double& value : row) value = std::isnan(value) ? 0 : value - mean;
}

Rows most_variable(const Study& study, const Contrast& contrast) {
  std::vector<std::pair<double, std::uint32_t>> order;
  Vector row;
  for (const std::uint32_t gene : contrast.genes) {
    centre(study, contrast, gene, row);
    order.emplace_back(-dot(row, row), gene);
  }
  Rows rows(std::min(order.size(), pca_genes));
  std::ranges::partial_sort(order, order.begin() + rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) centre(study, contrast, order[i].second, rows[i]);
  return rows;
}

Rows transposed(const Rows& rows) {
  Rows columns(rows.front().size(), Vector(rows.size()));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < columns.size(); ++j) columns[j][i] = rows[i][j];
  }
  return columns;
}

// The dot products of every two columns, over `total`.
Rows cross_products(const Rows& rows, double total) {
  Rows products(rows.front().size(), Vector(rows.front().size()));
  for (std::size_t i = 0; i < products.size(); ++i) {
    for (const Vector& row : rows) add_multiple(products[i], row[i] / total, row);
  }
  return products;
}

// By power iteration. Returns the largest eigenvalue and its vector, and takes them out of
// `matrix`.
std::pair<double, Vector> take_largest(Rows& matrix) {
  // The start must not be orthogonal to the answer, as a regular one is to balanced groups.
  Vector vector(matrix.size());
  for (std::size_t i = 0; i < vector.size(); ++i) vector[i] = 1 / std::sqrt(i + 2.0);
  double value = 0;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    Vector step = std::exchange(vector, combined(matrix, vector));
    value = normalise(vector);
    add_multiple(step, -1, vector);
    if (dot(step, step) < 1e-20) break;
  }
  for (std::size_t i = 0; i < matrix.size(); ++i)
    add_multiple(matrix[i], -value * vector[i], vector);
  return {value, vector};
}

}  // namespace

Pca principal_components(const Study& study, const Contrast& contrast) {
  Pca pca;
  pca.scores.fill(Vector(contrast.samples.size()));
  const Rows genes = most_variable(study, contrast);
  double total = 0;
  for (const Vector& gene : genes) total += dot(gene, gene);
  if (total == 0) return pca;

  // The products of genes and those of samples have the same eigenvalues, so take the fewer.
  const bool by_gene = genes.size() < contrast.samples.size();
  Rows products = cross_products(by_gene ? transposed(genes) : genes, total);
  for (std::size_t component = 0; component < pca.scores.size(); ++component) {
    const auto [share, direction] = take_largest(products);
    if (share < 1e-12) break;  // What is left is rounding error.
    Vector scores = by_gene ? combined(genes, direction) : direction;
    normalise(scores);
    const double farthest = std::ranges::max(scores, {}, [](double x) { return std::abs(x); });
    add_multiple(pca.scores[component], std::copysign(std::sqrt(share * total), farthest), scores);
    pca.shares[component] = share;
  }
  return pca;
}

}  // namespace permsea::io
