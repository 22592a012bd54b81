#include "study/model/linear_model.hpp"

#include <algorithm>
#include <cmath>

namespace permsea::study {
namespace {

/// Wider designs are mostly of factors, and are fitted as sparse ones.
constexpr std::size_t most_dense_columns = 32;

/// Those of a wide design go by how many samples they bear on.
Numbers order_of_columns(const Design& design) {
  const std::size_t width = design.coefficients.size();
  if (width <= most_dense_columns) return indices(width);
  std::vector<std::size_t> samples(width);
  for (std::size_t i = 0; i < design.values.size(); ++i)
    samples[i % width] += design.values[i] != 0 ? 1 : 0;
  return order_by(width, [&](std::uint32_t column) { return samples[column]; });
}

Vector sizes_of(const Numbers& subjects) {
  Vector sizes(subjects.empty() ? 0 : std::ranges::max(subjects) + 1);
  for (const std::uint32_t subject : subjects) ++sizes[subject];
  return sizes;
}

/// The `index`-th of `count` evenly spread vectors at right angles to the columns of `qr`.
Vector outside(const Qr& qr, std::size_t rows, std::size_t index, std::size_t count) {
  Vector unit(rows);
  unit[qr.rank() + index * (rows - qr.rank()) / count] = 1;
  return qr.from_effects(std::move(unit));
}

}  // namespace

// Of a subject's k samples, the mean has the variance 1 + (k - 1) r, over k, and any difference 1 -
// r.
LinearModel::LinearModel(const Design& design)
    : subjects_(design.subjects),
      averages_(design.averages),
      sizes_(sizes_of(subjects_)),
      scales_(averages_ ? sizes_.size() : design.values.size() / design.coefficients.size()),
      qr_(scales_.size(), design.coefficients.size() > most_dense_columns),
      lengths_(design.coefficients.size()) {
  const double r = design.correlation;
  const std::size_t width = design.coefficients.size();
  for (std::size_t sample = 0; sample < design.values.size() / width; ++sample) {
    const double variance = averages_ ? r + (1 - r) / sizes_[subjects_[sample]] : 1 - r;
    scales_[unit_of(sample)] =
        std::sqrt((design.weights.empty() ? 1 : design.weights[sample]) / variance);
  }
  for (std::size_t i = 0; i < sizes_.size() && !averages_; ++i)
    shrinks_.push_back(1 - std::sqrt((1 - r) / (1 + (sizes_[i] - 1) * r)));

  for (const std::size_t j : order_of_columns(design)) {
    Vector column = by_unit(column_of(design.values, width, j));
    decorrelate(column);
    const double length = std::sqrt(dot(column, column));
    lengths_[j] = length > 0 ? length : 1;
    if (qr_.add(column)) {
      kept_.push_back(j);
      continue;
    }
    Vector weights(width);
    const Vector fit = qr_.coefficients(column);
    for (std::size_t k = 0; k < fit.size(); ++k) weights[kept_[k]] = fit[k];
    weights[j] = -1;
    dependences_.push_back({j, std::move(weights)});
  }
  const Vector basis = qr_.basis();
  for (std::size_t unit = 0; unit < units(); ++unit) {
    const auto row = std::span(basis).subspan(unit * qr_.rank(), qr_.rank());
    leverages_.push_back(basis_.emplace_back(row).dot(row));
  }
}

Vector LinearModel::by_unit(const Vector& values) const {
  if (!averages_) return values;
  Vector sums(units());
  Vector counts(units());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!is_present(values[i])) continue;
    sums[subjects_[i]] += values[i];
    ++counts[subjects_[i]];
  }
  for (std::size_t i = 0; i < units(); ++i) sums[i] = counts[i] > 0 ? sums[i] / counts[i] : NAN;
  return sums;
}

/// Each over the root of its subject's size, which makes them coordinates.
Vector LinearModel::subject_sums(const Vector& values) const {
  Vector sums(sizes_.size());
  for (std::size_t i = 0; i < values.size(); ++i) sums[subjects_[i]] += values[i];
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] /= std::sqrt(sizes_[i]);
  return sums;
}

void LinearModel::decorrelate(Vector& values) const {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= scales_[i];
  if (!is_correlated()) return;
  Vector shifts = subject_sums(values);
  for (std::size_t i = 0; i < shifts.size(); ++i) shifts[i] *= shrinks_[i] / std::sqrt(sizes_[i]);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] -= shifts[subjects_[i]];
}

bool LinearModel::is_against(const Dependence& dependence, const Vector& combination) const {
  double largest = 0;
  for (std::size_t j = 0; j < lengths_.size(); ++j)
    largest = std::max(largest, std::abs(combination[j]) / lengths_[j]);
  return std::abs(dot(dependence.weights, combination)) >
         1e-6 * largest * lengths_[dependence.column];
}

const LinearModel::Dependence* LinearModel::obstacle_to(const Vector& combination) const {
  const auto found = std::ranges::find_if(
      dependences_, [&](const Dependence& one) { return is_against(one, combination); });
  return found == dependences_.end() ? nullptr : &*found;
}

Tested LinearModel::tested(const Contrast& contrast) const {
  std::vector<Vector> rows = contrast.joined;
  rows.insert(rows.begin(), contrast.combination);
  for (Vector& row : rows) row.resize(lengths_.size());
  // Each dependence costs one of the comparisons that it bears on, which clears the others of it.
  for (const Dependence& dependence : dependences_) {
    const auto is_hit = [&](const Vector& row) { return is_against(dependence, row); };
    const auto lost = std::ranges::find_if(rows, is_hit);
    if (lost == rows.end()) continue;
    const Vector pivot = *lost;
    rows.erase(lost);
    for (Vector& row : rows) {
      const double times =
          is_hit(row) ? dot(dependence.weights, row) / dot(dependence.weights, pivot) : 0;
      for (std::size_t j = 0; j < row.size(); ++j) {
        const double left = row[j] - times * pivot[j];
        row[j] = std::abs(left) > 1e-9 * std::abs(row[j]) ? left : 0;
      }
    }
  }
  Tested found;
  for (const Vector& row : rows) {
    Vector weights;
    for (const std::size_t j : kept_) weights.push_back(row[j]);
    Vector direction = found.estimators.emplace_back(qr_.on_effects(std::move(weights)));
    orthonormalise(direction, found.directions) ? found.directions.push_back(std::move(direction))
                                                : found.estimators.pop_back();
  }
  return found;
}

// A gap frees one direction of the whitened values. In the orthonormal basis Q the normal equations
// are well conditioned, and their matrix is the identity less the products along those directions,
// which is cheap when few values are missing.
LinearModel::Support LinearModel::whiten(Vector& values) const {
  if (averages_) values = by_unit(values);
  std::vector<std::size_t> gaps;
  for (std::size_t unit = 0; unit < values.size(); ++unit) {
    if (is_present(values[unit])) continue;
    gaps.push_back(unit);
    values[unit] = 0;
  }
  decorrelate(values);
  if (gaps.empty()) return {std::uint32_t(residual_df())};

  const std::size_t size = qr_.rank();
  const auto on_basis = [&](const Vector& vector) {
    Vector sums(size);
    for (std::size_t unit = 0; unit < units(); ++unit) {
      if (vector[unit] == 0) continue;
      for (const auto& [i, entry] : basis_[unit].entries) sums[i] += entry * vector[unit];
    }
    return sums;
  };
  const auto add = [&](double times, const Vector& direction) {
    for (std::size_t unit = 0; unit < units(); ++unit) values[unit] += times * direction[unit];
  };
  Vector gram(size * size);
  for (std::size_t i = 0; i < size; ++i) gram[i * size + i] = 1;
  std::vector<Vector> freed;
  std::vector<SparseVector> rows;
  for (const std::size_t gap : gaps) {
    if (is_correlated()) {
      Vector direction(units());
      direction[gap] = 1;
      decorrelate(direction);
      orthonormalise(direction, freed);
      add(-dot(values, direction), direction);
      rows.emplace_back(on_basis(direction));
      freed.push_back(std::move(direction));
    }
    const SparseVector& row = is_correlated() ? rows.back() : basis_[gap];
    for (const auto& [i, one] : row.entries) {
      for (const auto& [j, other] : row.entries) gram[i * size + j] -= one * other;
    }
  }
  Cholesky factor(std::move(gram), size);
  Vector fit = on_basis(values);
  factor.forward(fit);
  factor.backward(fit);
  for (std::size_t i = 0; i < gaps.size(); ++i)
    is_correlated() ? add(rows[i].dot(fit), freed[i])
                    : void(values[gaps[i]] = basis_[gaps[i]].dot(fit));
  const std::size_t present = units() - gaps.size();
  return {std::uint32_t(present - std::min(factor.rank(), present)), std::move(factor)};
}

bool LinearModel::standardise(const Support& support, const Tested& tested,
                              std::span<double> effects) {
  if (!support.gram) return true;
  const std::size_t count = effects.size();
  std::vector<Vector> spreads = tested.directions;
  Vector covariance(count * count);
  for (std::size_t i = 0; i < count; ++i) {
    if (!support.gram->forward(spreads[i])) return false;
    for (std::size_t j = 0; j <= i; ++j) covariance[i * count + j] = dot(spreads[i], spreads[j]);
  }
  return Cholesky(std::move(covariance), count).forward(effects);
}

double LinearModel::share_between(const Tested& tested) const {
  double share = 0;
  for (const Vector& direction : tested.directions) {
    const Vector sums = subject_sums(qr_.from_effects(direction));
    share += dot(sums, sums);
  }
  return std::min(share / double(tested.directions.size()), 1.0);
}

// Genes differ in how much of their noise is between subjects. A residual from between them and one
// from within, mixed as the effect mixes the two, has the effect's variance in every gene, and its
// covariance with other genes (Scheffe 1943).
std::vector<Vector> LinearModel::like_residuals(const Tested& tested, std::size_t most) const {
  if (!is_correlated()) return {};
  Qr between(sizes_.size());
  Qr within(units(), true);
  for (std::uint32_t subject = 0; subject < sizes_.size(); ++subject) {
    Vector members(units());
    std::ranges::transform(subjects_, members.begin(),
                           [&](std::uint32_t own) { return double(own == subject); });
    within.add(std::move(members));
  }
  const Vector basis = qr_.basis();
  for (std::size_t j = 0; j < qr_.rank(); ++j) {
    const Vector column = column_of(basis, qr_.rank(), j);
    if (const Vector sums = subject_sums(column); dot(sums, sums) > 1e-12) between.add(sums);
    within.add(column);
  }
  const std::size_t count =
      std::min({sizes_.size() - between.rank(), units() - within.rank(), most});
  const double share = share_between(tested);
  std::vector<Vector> mixed;
  for (std::size_t i = 0; i < count; ++i) {
    const Vector of_subjects = outside(between, sizes_.size(), i, count);
    Vector both = outside(within, units(), i, count);
    for (std::size_t unit = 0; unit < units(); ++unit)
      both[unit] = std::sqrt(1 - share) * both[unit] +
                   std::sqrt(share / sizes_[subjects_[unit]]) * of_subjects[subjects_[unit]];
    qr_.to_effects(both);
    mixed.emplace_back(both.begin() + std::ptrdiff_t(qr_.rank()), both.end());
  }
  return mixed;
}

std::shared_ptr<const Design> made_ready(Design design) {
  design.model = std::make_shared<const LinearModel>(design);
  return std::make_shared<const Design>(std::move(design));
}

}  // namespace permsea::study
