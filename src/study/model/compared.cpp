#include "study/model/compared.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "study/model/linear_model.hpp"

namespace permsea::study {
namespace {

/// Numbers the distinct `keys` in their order.
Numbers numbered(const std::vector<Vector>& keys) {
  const std::set<Vector> distinct(keys.begin(), keys.end());
  const std::vector<Vector> sorted(distinct.begin(), distinct.end());
  Numbers numbers;
  numbers.reserve(keys.size());
  for (const Vector& key : keys)
    numbers.push_back(std::ranges::lower_bound(sorted, key) - sorted.begin());
  return numbers;
}

/// The first number in a level, so that 6h comes before 12h. 0 if some level has none.
double number_in(const Covariate& covariate, double value) {
  const auto digits = [](const std::string& level) { return level.find_first_of("0123456789"); };
  if (!covariate.is_factor() || std::ranges::any_of(covariate.levels, [&](const auto& level) {
        return digits(level) == level.npos;
      }))
    return 0;
  const std::string& level = covariate.levels[std::size_t(value)];
  return std::strtol(&level[digits(level)], nullptr, 10);
}

/// The classes of an F-test. The covariate with the most values changes fastest, as a course does.
void label_classes(const ModelMatrix& matrix, std::vector<std::size_t> covariates,
                   Contrast& contrast) {
  constexpr std::size_t most_classes = 60;
  const std::vector<Covariate>& all = matrix.covariates();
  std::ranges::stable_sort(covariates, {},
                           [&](std::size_t i) { return all[i].distinct_values().size(); });
  std::vector<Vector> keys;
  std::vector<std::size_t> samples;
  for (std::size_t sample = 0; sample < contrast.labels.size(); ++sample) {
    if (std::isnan(contrast.labels[sample])) continue;
    samples.push_back(sample);
    Vector& key = keys.emplace_back();
    for (const std::size_t i : covariates)
      key.insert(key.end(), {number_in(all[i], all[i].values[sample]), all[i].values[sample]});
  }
  const Numbers classes = numbered(keys);
  if (const std::size_t count = std::ranges::max(classes) + 1; count <= most_classes)
    contrast.levels.resize(count);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    contrast.labels[samples[i]] = classes[i];
    if (contrast.levels.empty()) continue;
    Names words;
    words.reserve(covariates.size());
    for (const std::size_t j : covariates)
      words.push_back(value_text(all[j], all[j].values[samples[i]]));
    contrast.levels[classes[i]] = fmt::format("{}", fmt::join(words, " / "));
  }
}

/// Whether adding a constant to every sample would change the contrast.
bool depends_on_level(const Contrast& contrast) {
  const LinearModel& model = *contrast.design->model;
  Vector ones(contrast.samples.size(), 1);
  model.whiten(ones);
  model.qr().to_effects(ones);
  return std::ranges::any_of(model.tested(contrast).directions, [&](const Vector& direction) {
    return std::abs(dot(direction, ones)) > 1e-6;
  });
}

}  // namespace

Numbers groups_compared(const ModelMatrix& matrix, const Hypothesis& hypothesis) {
  std::set<std::size_t> factors(hypothesis.covariates.begin(), hypothesis.covariates.end());
  for (const auto& place : hypothesis.at) factors.insert(place.first);
  for (std::size_t j = 0; j < hypothesis.weights.size() && hypothesis.covariates.empty(); ++j) {
    for (const Part& part : matrix.coefficients()[j].parts) {
      if (hypothesis.weights[j] != 0) factors.insert(part.covariate);
    }
  }
  std::vector<Vector> keys(matrix.samples());
  for (const std::size_t index : factors) {
    // The columns of a design matrix are numbers, even those that mark a group.
    const Covariate& covariate = matrix.covariates()[index];
    if (!covariate.is_factor() && covariate.distinct_values().size() > 2) continue;
    for (std::size_t sample = 0; sample < keys.size(); ++sample)
      keys[sample].push_back(covariate.values[sample]);
  }
  return numbered(keys);
}

void label_samples(const ModelMatrix& matrix, const Hypothesis& hypothesis, Contrast& contrast) {
  const LinearModel& model = *contrast.design->model;
  std::vector<bool> counts(model.units());
  for (const Vector& direction : model.tested(contrast).directions) {
    const Vector weights = model.qr().from_effects(direction);
    for (std::size_t unit = 0; unit < weights.size(); ++unit)
      counts[unit] = counts[unit] || std::abs(weights[unit]) > 1e-9;
  }
  const std::size_t width = contrast.combination.size();
  const Covariate* const factor =
      hypothesis.compares_levels ? &matrix.covariates()[hypothesis.covariates[0]] : nullptr;
  for (std::size_t sample = 0; sample < contrast.samples.size(); ++sample) {
    const auto is_elsewhere = [&](const auto& place) {
      const Covariate& other = matrix.covariates()[place.first];
      return other.is_factor() && other.values[sample] != place.second;
    };
    // A sample at the middle of a slope has no weight, but belongs to the comparison all the same.
    const bool is_compared = std::ranges::none_of(hypothesis.at, is_elsewhere) &&
                             (factor == nullptr || counts[model.unit_of(sample)]);
    const double level = factor != nullptr ? factor->values[sample] : 0;
    contrast.labels.push_back(
        !is_compared               ? NAN
        : factor == nullptr        ? dot(contrast.combination,
                                         std::span(contrast.design->values).subspan(sample * width, width))
        : level == hypothesis.to   ? 1
        : level == hypothesis.from ? 0
                                   : NAN);
  }
  const bool has_both =
      std::ranges::count(contrast.labels, 1.0) > 0 && std::ranges::count(contrast.labels, 0.0) > 0;
  contrast.continuous = factor == nullptr || !has_both;
  if (std::ranges::none_of(contrast.labels, is_present))
    contrast.labels.assign(contrast.samples.size(), 0);
  if (!contrast.joined.empty()) label_classes(matrix, hypothesis.covariates, contrast);
}

void announce(const ModelMatrix& matrix, const Hypothesis& hypothesis, const Contrast& contrast,
              bool is_mixed, bool are_ratios, Notices& notices) {
  std::string meaning = hypothesis.meaning;
  if (!contrast.continuous) {
    const auto side = [&](const std::string& level, double label) {
      return fmt::format("{} {} ({})", matrix.covariates()[hypothesis.covariates[0]].column, level,
                         counted(std::ranges::count(contrast.labels, label), "sample"));
    };
    meaning = fmt::format(fmt::runtime(is_mixed ? "{} and {}" : "higher in {} than in {}"),
                          side(hypothesis.positive, 1), side(hypothesis.negative, 0));
  }
  if (is_mixed && contrast.joined.empty())
    meaning = fmt::format("that the set's genes change more than others, up or down, {}",
                          contrast.continuous ? "with " + hypothesis.name : "between " + meaning);
  notices.note("direction", contrast.name,
               fmt::format("a positive score means {}{}{}", meaning,
                           hypothesis.condition.empty() ? "" : ", where ", hypothesis.condition));
  if (!hypothesis.condition.empty() && !hypothesis.is_asked_within) {
    notices.warn("conditional-effect", contrast.name,
                 fmt::format("the design has an interaction, so this is the effect only where {}; "
                             "add @column=level for another place, or leave the interaction "
                             "out for the overall effect",
                             hypothesis.condition));
  }
  if (!are_ratios && depends_on_level(contrast)) {
    notices.doubt("level-contrast", contrast.name,
                  "this tests the level of expression and not only a difference between samples, "
                  "which suits log ratios alone",
                  "Compare two coefficients, or keep the intercept.");
  }
}

}  // namespace permsea::study
