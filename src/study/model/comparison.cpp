#include "study/model/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace permsea::study {
namespace {

/// The difference of rows that the changes make, one within another. It suits any coding.
std::vector<double> weights_of(const ModelMatrix& design, std::span<const Change> changes,
                               std::vector<double> at) {
  if (changes.empty()) return design.row(at);
  at[changes[0].covariate] = changes[0].to;
  std::vector<double> weights = weights_of(design, changes.subspan(1), at);
  at[changes[0].covariate] = changes[0].from;
  const std::vector<double> before = weights_of(design, changes.subspan(1), at);
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] -= before[i];
  return weights;
}

bool is_slope(const Covariate& covariate, const Change& change) {
  return !covariate.is_factor() && !covariate.curve && change.from == 0 && change.to == 1;
}

std::string name_of(const Covariate& covariate, const Change& change) {
  if (is_slope(covariate, change)) return covariate.column;
  return value_text(covariate, change.to) + "_vs_" + value_text(covariate, change.from);
}

std::string meaning_of(const ModelMatrix& design, const std::vector<Change>& changes) {
  const Change& effect = changes.back();
  const Covariate& covariate = design.covariates()[effect.covariate];
  const auto side = [&](double value) {
    return covariate.column + " " + value_text(covariate, value);
  };
  if (changes.size() == 1) {
    return is_slope(covariate, effect)
               ? "rising with " + covariate.column
               : fmt::format("higher in {} than in {}", side(effect.to), side(effect.from));
  }
  std::string text = is_slope(covariate, effect) ? "the slope with " + covariate.column
                                                 : fmt::format("{} {} minus {}", covariate.column,
                                                               value_text(covariate, effect.to),
                                                               value_text(covariate, effect.from));
  for (std::size_t i = changes.size() - 1; i-- > 0;) {
    const Covariate& other = design.covariates()[changes[i].covariate];
    text += i + 2 == changes.size() ? " is higher " : ", and more so ";
    text += is_slope(other, changes[i])
                ? "at higher " + other.column
                : fmt::format("in {} {} than in {}", other.column, value_text(other, changes[i].to),
                              value_text(other, changes[i].from));
  }
  return "that " + text;
}

/// Sets where `hypothesis` holds.
void add_condition(const ModelMatrix& design, const Comparison& comparison,
                   Hypothesis& hypothesis) {
  Names conditions;
  for (const std::size_t other : design.interacting_with(comparison.changes[0].covariate)) {
    if (std::ranges::count(comparison.changes, other, &Change::covariate) > 0) continue;
    const Covariate& covariate = design.covariates()[other];
    const auto depends_on_it = [&] {
      const auto here = weights_of(design, comparison.changes, comparison.at);
      std::vector<double> elsewhere = comparison.at;
      const double origin = covariate.origin();
      elsewhere[other] = elsewhere[other] != origin ? origin
                         : covariate.curve          ? covariate.curve->points().back()
                                                    : 1;
      return here != weights_of(design, comparison.changes, elsewhere);
    };
    if (!depends_on_it()) continue;
    hypothesis.at.emplace_back(other, comparison.at[other]);
    conditions.push_back(
        fmt::format("{} is {}", covariate.column, value_text(covariate, comparison.at[other])));
  }
  hypothesis.condition = fmt::format("{}", fmt::join(conditions, " and "));
}

}  // namespace

Hypothesis quantity(const std::string& name, std::string meaning, std::vector<double> weights) {
  return {name, name, "higher " + name, "lower " + name, std::move(meaning), std::move(weights)};
}

Hypothesis hypothesis_of(const ModelMatrix& design, const Comparison& comparison) {
  Names names;
  Names long_names;
  for (const Change& change : comparison.changes) {
    const Covariate& covariate = design.covariates()[change.covariate];
    names.push_back(name_of(covariate, change));
    long_names.push_back(is_slope(covariate, change) ? names.back()
                                                     : covariate.column + "_" + names.back());
  }
  Hypothesis hypothesis =
      quantity(fmt::format("{}", fmt::join(names, "_by_")), meaning_of(design, comparison.changes),
               weights_of(design, comparison.changes, comparison.at));
  hypothesis.long_name = fmt::format("{}", fmt::join(long_names, "_by_"));
  add_condition(design, comparison, hypothesis);
  for (const Change& each : comparison.changes) hypothesis.covariates.push_back(each.covariate);
  const Change& change = comparison.changes[0];
  const Covariate& covariate = design.covariates()[change.covariate];
  if (comparison.changes.size() == 1 && !is_slope(covariate, change)) {
    hypothesis.compares_levels = true;
    hypothesis.from = change.from;
    hypothesis.to = change.to;
    hypothesis.positive = value_text(covariate, change.to);
    hypothesis.negative = value_text(covariate, change.from);
  }
  return hypothesis;
}

std::optional<Hypothesis> hypothesis_of(const ModelMatrix& design, const Coefficient& coefficient,
                                        const std::vector<double>& at) {
  Comparison comparison = {{}, at};
  std::string within;
  for (const Part& part : coefficient.parts) {
    const Covariate& covariate = design.covariates()[part.covariate];
    if (covariate.curve) {
      comparison.changes.push_back(
          {part.covariate, covariate.origin(), covariate.curve->points()[part.level + 1]});
    } else if (!covariate.is_factor()) {
      comparison.changes.push_back({part.covariate});
    } else if (part.against_first || (coefficient.parts.size() == 1 && part.level > 0)) {
      comparison.changes.push_back({part.covariate, 0, double(part.level)});
    } else {
      comparison.at[part.covariate] = double(part.level);
      within += "_in_" + covariate.levels[part.level];
    }
  }
  if (comparison.changes.empty()) return std::nullopt;
  Hypothesis hypothesis = hypothesis_of(design, comparison);
  if (!within.empty()) {
    hypothesis.name += within;
    hypothesis.long_name += within;
    hypothesis.is_asked_within = true;
  }
  return hypothesis;
}

Hypothesis any_of(const ModelMatrix& design, const std::vector<Hypothesis>& parts) {
  std::set<std::size_t> covariates;
  for (const Hypothesis& part : parts)
    covariates.insert(part.covariates.begin(), part.covariates.end());
  Names columns;
  for (const std::size_t covariate : covariates)
    columns.push_back(design.covariates()[covariate].column);
  const std::string name = fmt::format("any_{}", fmt::join(columns, "_by_"));
  const std::string meaning =
      fmt::format("that the set's genes differ more than others by {}, in any direction",
                  fmt::join(columns, " and "));
  Hypothesis all = {name, name, "more changed", "less changed", meaning, parts[0].weights};
  // A lone part is joined to itself, which adds nothing to it but takes its direction away.
  for (const Hypothesis& part : std::span(parts).subspan(parts.size() > 1 ? 1 : 0))
    all.joined.push_back(part.weights);
  all.covariates.assign(covariates.begin(), covariates.end());
  const auto is_tested = [&](const auto& place) { return covariates.contains(place.first); };
  if (std::ranges::any_of(parts, [&](const Hypothesis& part) {
        return part.at != parts[0].at || std::ranges::any_of(part.at, is_tested);
      }))
    return all;
  all.at = parts[0].at;
  all.condition = parts[0].condition;
  return all;
}

}  // namespace permsea::study
