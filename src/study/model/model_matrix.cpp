#include "study/model/model_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/names.hpp"
#include "study/model/linear_model.hpp"

namespace permsea::study {
namespace {

constexpr std::size_t most_coefficients = 100'000;

/// R's rule: a factor drops its first level if an earlier term holds the rest of this one.
bool has_margin(std::span<const Term> earlier, Term term, std::size_t variable) {
  std::erase(term, variable);
  return term.empty() || std::ranges::any_of(earlier, [&](const Term& other) {
           return std::ranges::includes(other, term);
         });
}

double largest_size(const std::vector<double>& values) {
  return std::max(std::ranges::max(values), -std::ranges::min(values));
}

}  // namespace

ModelMatrix::ModelMatrix(const Formula& formula, const std::vector<Covariate>& covariates,
                         std::span<const std::uint32_t> samples)
    : samples_(samples.size()) {
  for (const Covariate& covariate : covariates) {
    const Covariate& kept = covariates_.emplace_back(covariate.restricted_to(samples));
    if (kept.levels.size() == 1) {
      throw InputError(fmt::format("{} is {} in all {}, so it has no effect to fit", kept.column,
                                   kept.levels[0], counted(samples_, "sample")),
                       "Take it out of the `design`, or add samples that differ in it.");
    }
  }
  if (formula.intercept) coefficients_.push_back({"(Intercept)", "the intercept", {}});
  bool has_baseline = formula.intercept;  // Without one, the first factor keeps all its levels.
  for (std::size_t index = 0; index < formula.terms.size(); ++index) {
    const Term& term = formula.terms[index];
    std::vector<bool> against_first;
    for (const std::size_t variable : term) {
      against_first.push_back(covariates_[variable].is_factor() &&
                              std::exchange(has_baseline, true) &&
                              has_margin(std::span(formula.terms).first(index), term, variable));
    }
    add_term(term, against_first);
  }
  if (coefficients_.empty())
    throw InputError("the `design` has no term", "Write, say, '~ batch + condition'.");
}

void ModelMatrix::add_term(const Term& term, const std::vector<bool>& against_first) {
  std::vector<Coefficient> columns(1);
  for (std::size_t i = 0; i < term.size(); ++i) {
    const Covariate& covariate = covariates_[term[i]];
    const std::string label = (i == 0 ? "" : ":") + covariate.label;
    const std::size_t levels =
        std::max<std::size_t>({covariate.levels.size(), covariate.degree, 1});
    if (coefficients_.size() + columns.size() * levels > most_coefficients) {
      throw InputError(fmt::format("with {}, the `design` has more than {}", covariate.column,
                                   counted(most_coefficients, "coefficient")),
                       "Use fewer terms.");
    }
    std::vector<Coefficient> crossed;
    for (std::size_t level = against_first[i] ? 1 : 0; level < levels; ++level) {
      for (Coefficient column : columns) {
        column.name += covariate.is_factor()  ? label + covariate.levels[level]
                       : covariate.degree > 1 ? label + std::to_string(level + 1)
                                              : label;
        column.term += label;
        column.parts.push_back({term[i], level, against_first[i]});
        crossed.push_back(std::move(column));
      }
    }
    columns = std::move(crossed);
  }
  coefficients_.insert(coefficients_.end(), columns.begin(), columns.end());
}

Names ModelMatrix::names() const {
  Names all;
  all.reserve(coefficients_.size());
  for (const Coefficient& coefficient : coefficients_) all.push_back(coefficient.name);
  return all;
}

std::vector<double> ModelMatrix::row(std::span<const double> values) const {
  std::vector<double> entries(coefficients_.size(), 1);
  for (std::size_t column = 0; column < entries.size(); ++column) {
    for (const Part& part : coefficients_[column].parts) {
      const double value = values[part.covariate];
      const Covariate& covariate = covariates_[part.covariate];
      entries[column] *= covariate.is_factor() ? double(value == double(part.level))
                         : covariate.curve     ? covariate.curve->at(value, part.level)
                                               : value;
    }
  }
  return entries;
}

std::vector<double> ModelMatrix::origin() const {
  std::vector<double> values;
  std::ranges::transform(covariates_, std::back_inserter(values), &Covariate::origin);
  return values;
}

std::shared_ptr<const Design> ModelMatrix::design() const {
  // Nested factors make many columns that no sample bears on, but not this many.
  if (coefficients_.size() > 10 * samples_) refuse_saturated();
  std::vector<double> matrix;
  std::vector<double> values(covariates_.size());
  for (std::size_t sample = 0; sample < samples_; ++sample) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = covariates_[i].values[sample];
    for (const double entry : row(values)) matrix.push_back(entry);
  }
  auto ready = made_ready({names(), std::move(matrix)});
  if (ready->model->residual_df() == 0) refuse_saturated();
  return ready;
}

void ModelMatrix::refuse_confounded(const Design& design,
                                    const std::vector<double>& combination) const {
  const LinearModel::Dependence* const obstacle = design.model->obstacle_to(combination);
  if (obstacle == nullptr)
    throw InputError("a `contrast` compares nothing in this design", "Check its terms.");
  const std::size_t column = obstacle->column;
  const std::vector<double>& values = design.values;
  const std::vector<double>& fit = obstacle->weights;
  const Coefficient& fault = coefficients_[column];
  const auto size_of = [&](std::size_t j) {
    return largest_size(column_of(values, coefficients_.size(), j));
  };
  if (size_of(column) == 0) {
    throw InputError(
        fmt::format("the design is confounded: no sample bears on {}, a column of {}", fault.name,
                    fault.term),
        "Take that term out, or make one factor of the combinations that do have samples.");
  }
  NameIndex terms;
  Names names;
  for (std::size_t j = 0; j < column; ++j) {
    if (std::abs(fit[j]) * size_of(j) < 1e-6 * size_of(column)) continue;
    names.push_back(coefficients_[j].name);
    if (coefficients_[j].term != fault.term) terms.add(coefficients_[j].term);
  }
  throw InputError(
      fmt::format("the design is confounded: {} cannot be told apart from {}, as column {} follows "
                  "from {}",
                  fault.term, examples(terms.names()), fault.name, examples(names)),
      "Take one of these terms out of the design. If every donor lies within one group, write it "
      "as (1 | donor). If every group has a batch of its own, no test can separate "
      "the two.");
}

void ModelMatrix::refuse_saturated() const {
  NameIndex terms;
  for (const Coefficient& coefficient : coefficients_) terms.add(coefficient.term);
  std::vector<std::pair<std::size_t, std::string>> sizes;
  for (const std::string& term : terms.names())
    sizes.emplace_back(std::ranges::count(coefficients_, term, &Coefficient::term), term);
  std::ranges::stable_sort(sizes, [](const auto& a, const auto& b) { return a.first > b.first; });
  Names shares;
  shares.reserve(sizes.size());
  for (const auto& [size, term] : sizes) shares.push_back(fmt::format("{} for {}", size, term));
  throw InputError(fmt::format("the design {}has no residual degrees of freedom: {} but {} ({})",
                               coefficients_.size() > samples_ ? "is confounded and " : "",
                               counted(samples_, "sample"),
                               counted(coefficients_.size(), "coefficient"), examples(shares)),
                   "Noise is measured from replicates. Use fewer terms, or more samples.");
}

std::vector<std::size_t> ModelMatrix::interacting_with(std::size_t covariate) const {
  std::set<std::size_t> others;
  for (const Coefficient& coefficient : coefficients_) {
    if (std::ranges::count(coefficient.parts, covariate, &Part::covariate) == 0) continue;
    for (const Part& part : coefficient.parts) others.insert(part.covariate);
  }
  others.erase(covariate);
  return {others.begin(), others.end()};
}

}  // namespace permsea::study
