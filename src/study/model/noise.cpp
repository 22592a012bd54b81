#include "study/model/noise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "study/model/genes.hpp"

namespace permsea::study {
namespace {

constexpr int most_steps = 12;
constexpr double most_correlation = 0.999;
constexpr double most_weight = 1e4;
/// An exact test is taken over the approximate one if it keeps this share of the information.
constexpr double enough_information = 0.8;
/// A simpler model is kept while it has a contrast's variance right to within this factor.
constexpr double tolerable = 1.25;
constexpr std::uint32_t least_group = 3;

Numbers level_numbers(const Covariate& factor) {
  return {factor.values.begin(), factor.values.end()};
}

double variance_of(const Tested& tested) {
  double sum = 0;
  for (const Vector& estimator : tested.estimators) sum += dot(estimator, estimator);
  return sum;
}

/// The sum of squares of `values` summed by subject. With `as_means`, each over its subject's size.
double squares_between(const Vector& values, const Numbers& subjects, bool as_means) {
  Vector sums(std::ranges::max(subjects) + 1);
  Vector sizes(sums.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    sums[subjects[i]] += values[i];
    ++sizes[subjects[i]];
  }
  double squares = 0;
  for (std::size_t i = 0; i < sums.size(); ++i)
    squares += sums[i] * sums[i] / (as_means ? sizes[i] : 1);
  return squares;
}

/// The same, on average over the residuals of `model`, whose units are samples.
double expected_between(const LinearModel& model, const Numbers& subjects, bool as_means) {
  double squares = as_means ? std::ranges::max(subjects) + 1 : double(subjects.size());
  const Vector basis = model.qr().basis();
  for (std::size_t j = 0; j < model.qr().rank(); ++j)
    squares -= squares_between(column_of(basis, model.qr().rank(), j), subjects, as_means);
  return squares / double(model.residual_df());
}

/// Each unit's share of the residuals, if their noise is equal.
Vector expected_shares(const LinearModel& model) {
  Vector shares;
  for (std::size_t unit = 0; unit < model.units(); ++unit)
    shares.push_back((1 - model.leverage(unit)) / double(model.residual_df()));
  return shares;
}

/// Each unit's share of the tested effects.
Vector effect_shares(const LinearModel& model, const Tested& tested) {
  Vector shares(model.units());
  for (const Vector& direction : tested.directions) {
    const Vector weights = model.qr().from_effects(direction);
    for (std::size_t unit = 0; unit < shares.size(); ++unit)
      shares[unit] += weights[unit] * weights[unit] / double(tested.directions.size());
  }
  return shares;
}

Vector by_group(const LinearModel& model, const Vector& of_units, const Numbers& groups) {
  Numbers group_of_unit(model.units());
  for (std::size_t sample = 0; sample < groups.size(); ++sample)
    group_of_unit[model.unit_of(sample)] = groups[sample];
  Vector sums(std::ranges::max(groups) + 1);
  for (std::size_t unit = 0; unit < model.units(); ++unit)
    sums[group_of_unit[unit]] += of_units[unit];
  return sums;
}

}  // namespace

NoiseModels::NoiseModels(const Study& study, const Contrast& shared,
                         std::optional<Covariate> subject)
    : plain_(shared.design), subject_(std::move(subject)) {
  const std::size_t wanted = std::clamp<std::size_t>(20'000'000 / plain_->values.size(), 100, 2000);
  const std::size_t count = shared.genes.empty() ? study.genes.size() : shared.genes.size();
  std::vector<std::pair<std::size_t, Vector>> spread;
  for (std::size_t i = 0, tried = std::min(count, 3 * wanted); i < tried; ++i) {
    const std::size_t gene =
        shared.genes.empty() ? i * count / tried : shared.genes[i * count / tried];
    Vector values = values_of_gene(study, gene, shared.samples);
    const std::size_t gaps = values.size() - std::ranges::count_if(values, is_present);
    spread.emplace_back(3 * gaps + i % 3, std::move(values));
  }
  // Those with the fewest gaps, as a gap leaves no residual.
  std::ranges::stable_sort(spread, {}, [](const auto& gene) { return gene.first; });
  spread.resize(std::min(wanted, spread.size()));
  for (auto& [key, values] : spread) {
    if (key / 3 <= spread[std::min<std::size_t>(100, spread.size() - 1)].first / 3)
      genes_.push_back(std::move(values));
  }
}

// Each gene counts alike, whatever its variance (Tyler 1987). Once the noise is rightly whitened,
// the shares are the expected ones, which is what both estimates solve for.
Vector NoiseModels::residual_shares(const LinearModel& model, const Numbers& subjects) const {
  Vector shares(model.units() + 1);
  double count = 0;
  for (Vector values : genes_) {
    model.whiten(values);
    const double whole = dot(values, values);
    model.qr().to_effects(values);
    std::fill_n(values.begin(), model.qr().rank(), 0);
    values = model.qr().from_effects(std::move(values));
    const double squares = dot(values, values);
    if (!(squares > 1e-20 * whole)) continue;
    for (std::size_t unit = 0; unit < values.size(); ++unit)
      shares[unit] += values[unit] * values[unit] / squares;
    if (!subjects.empty()) shares.back() += squares_between(values, subjects, true) / squares;
    ++count;
  }
  for (double& share : shares) share /= std::max(count, 1.0);
  return shares;
}

NoiseModels::Shared NoiseModels::with_correlation(const Covariate& subject) const {
  Design design = *plain_;
  design.subjects = level_numbers(subject);
  const double size = squares_between(Vector(design.subjects.size(), 1), design.subjects, false) /
                      double(design.subjects.size());
  const auto odds = [](double share) { return share / std::max(1 - share, 1e-12); };
  for (int step = 0; step < most_steps && size > 1; ++step) {
    const LinearModel model(design);
    const double expected = expected_between(model, design.subjects, true);
    if (!(expected > 1e-9 && expected < 1 - 1e-9)) break;
    // How many times a mean varies more than it would with no correlation.
    double& r = design.correlation;
    const double change = odds(residual_shares(model, design.subjects).back()) / odds(expected);
    const double times = (1 + size * r / (1 - r)) * change;
    const double last =
        std::exchange(r, std::clamp((times - 1) / (times - 1 + size), 0.0, most_correlation));
    if (std::abs(r - last) < 1e-3) break;
  }
  return made_ready(std::move(design));
}

NoiseModels::Shared NoiseModels::with_group_weights(const Shared& design,
                                                    const Numbers& groups) const {
  Shared weighted = design;
  for (int step = 0; step < most_steps; ++step) {
    const LinearModel& model = *weighted->model;
    const Vector expected = by_group(model, expected_shares(model), groups);
    const Vector found = by_group(model, residual_shares(model, {}), groups);
    Design next = *weighted;
    next.weights.resize(groups.size(), 1);
    double moved = 0;
    for (std::size_t sample = 0; sample < groups.size(); ++sample) {
      const std::uint32_t group = groups[sample];
      if (expected[group] * double(model.residual_df()) < 0.5 || found[group] == 0) continue;
      next.weights[sample] *= expected[group] / found[group];
      moved = std::max(moved, std::abs(expected[group] / found[group] - 1));
    }
    const double usual = mean(next.weights);
    for (double& weight : next.weights)
      weight = std::clamp(weight / usual, 1 / most_weight, most_weight);
    weighted = made_ready(std::move(next));
    if (moved < 0.01) break;
  }
  return weighted;
}

void NoiseModels::allow_for_subjects(Contrast& contrast, const Covariate& subject) {
  Shared& correlated = correlated_[subject.column];
  if (!correlated) {
    correlated = with_correlation(subject);
    Design averaged = *correlated;
    averaged.averages = true;
    averaged_ = made_ready(std::move(averaged));
    Design fixed = {plain_->coefficients, {}};
    for (const std::string& level : subject.levels)
      fixed.coefficients.push_back(subject.label + level);
    const std::size_t width = plain_->coefficients.size();
    for (std::size_t sample = 0; sample < subject.values.size(); ++sample) {
      std::copy_n(&plain_->values[sample * width], width, std::back_inserter(fixed.values));
      for (std::size_t level = 0; level < subject.levels.size(); ++level)
        fixed.values.push_back(double(subject.values[sample] == double(level)));
    }
    fixed_ = made_ready(std::move(fixed));
  }
  const double r = correlated->correlation;
  const Tested best = correlated->model->tested(contrast);
  const auto serves = [&](const Shared& design, double noise) {
    const Tested own = design->model->tested(contrast);
    return own.directions.size() == best.directions.size() && design->model->residual_df() > 0 &&
           enough_information * noise * variance_of(own) <= variance_of(best);
  };
  const std::string subjects =
      fmt::format("{} values of {}", with_commas(subject.levels.size()), subject.column);
  if (serves(fixed_, 1 - r)) {
    contrast.design = fixed_;
    contrast.treatment =
        fmt::format("The comparison is within the {}, so each was given a fixed effect.", subjects);
  } else if (serves(averaged_, 1)) {
    contrast.design = averaged_;
    contrast.treatment = fmt::format(
        "The comparison is between the {}, so their means were fitted, weighted for their numbers "
        "of samples at a correlation of {:.4f}.",
        subjects, r);
  } else if (const std::size_t df = correlated->model->like_residuals(best, SIZE_MAX).size();
             df > 0) {
    contrast.design = correlated;
    contrast.treatment = fmt::format(
        "The comparison is both between and within the {}. Their samples were fitted with a "
        "consensus correlation of {:.4f}, and rotated with {} of freedom.",
        subjects, r, counted(df, "degree"));
  } else {
    throw InputError(
        fmt::format("{}: the {} leave nothing to measure its noise with", contrast.name, subjects),
        "A comparison between subjects needs several in a group. Add some, or use fewer terms.");
  }
  contrast.combination.resize(contrast.design->coefficients.size());
  for (Vector& row : contrast.joined) row.resize(contrast.combination.size());
}

void NoiseModels::allow_for_groups(Contrast& contrast, Numbers groups) {
  const LinearModel& model = *contrast.design->model;
  // A variance of its own needs replicates, so the smaller groups share one.
  const Vector sizes = by_group(model, Vector(model.units(), 1), groups);
  for (std::uint32_t& group : groups) group = sizes[group] < least_group ? sizes.size() : group;
  const Vector of_effect = by_group(model, effect_shares(model, model.tested(contrast)), groups);
  const Vector of_residuals = by_group(model, expected_shares(model), groups);
  // In a balanced comparison the two agree, and unequal variances do no harm.
  const auto agree = [](double one, double other) { return std::abs(one - other) < 0.02; };
  if (std::ranges::equal(of_effect, of_residuals, agree)) return;

  Shared& weighted = weighted_[{contrast.design, groups}];
  if (!weighted) weighted = with_group_weights(contrast.design, groups);
  Vector variances(of_effect.size());
  for (std::size_t sample = 0; sample < groups.size(); ++sample)
    variances[groups[sample]] = 1 / weighted->weights[sample];
  const double error = dot(of_effect, variances) / dot(of_residuals, variances);
  if (error < tolerable && error > 1 / tolerable) return;
  contrast.design = weighted;
  contrast.treatment += fmt::format(
      "{}The groups vary unequally, by a factor of up to {:.3g}, so each sample was weighted by "
      "its group's precision.",
      contrast.treatment.empty() ? "" : " ",
      std::ranges::max(weighted->weights) / std::ranges::min(weighted->weights));
}

void NoiseModels::choose(Contrast& contrast, const Numbers& groups, Notices& notices) {
  if (subject_) allow_for_subjects(contrast, *subject_);
  allow_for_groups(contrast, groups);
  if (!contrast.treatment.empty()) notices.note("noise", contrast.name, contrast.treatment);
}

void NoiseModels::check_independence(const Contrast& contrast, const Covariate& unused,
                                     Notices& notices) {
  constexpr double clearly_correlated = 0.3;
  constexpr std::size_t least_subjects = 4;
  const bool is_named = names_subjects(unused.column);
  if (subject_ || (!is_named && unused.levels.size() < least_subjects)) return;
  const Numbers subjects = level_numbers(unused);
  const LinearModel& model = *plain_->model;
  const Tested tested = model.tested(contrast);
  double of_effect = 0;
  for (const Vector& direction : tested.directions)
    of_effect += squares_between(model.qr().from_effects(direction), subjects, false) /
                 double(tested.directions.size());
  const auto [known, is_new] = expected_between_.try_emplace(unused.column);
  if (is_new) known->second = expected_between(model, subjects, false);
  const double of_residuals = known->second;
  const auto is_too_bold = [&](double r) {
    return 1 - r + r * of_effect > 1.1 * (1 - r + r * of_residuals);
  };
  // A column that the design already holds, or that crosses the comparison, does no harm.
  if (of_residuals < 1e-6 || !is_too_bold(0.5)) return;
  std::string evidence;
  if (!is_named) {
    Shared& correlated = correlated_[unused.column];
    if (!correlated) correlated = with_correlation(unused);
    if (correlated->correlation < clearly_correlated || !is_too_bold(correlated->correlation))
      return;
    evidence = fmt::format(", which have a correlation of {:.2f},", correlated->correlation);
  }
  notices.doubt(
      "repeated-subjects", contrast.name,
      fmt::format(
          "the samples of one {}{} would count as independent, and p-values would be too small",
          unused.column, evidence),
      fmt::format("Add (1 | {0}) to the `design`. If they are technical replicates, sum them with "
                  "`pseudobulk={0}`.",
                  unused.column));
}

}  // namespace permsea::study
