#include "study/model/hypotheses.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <utility>

#include "core/number.hpp"
#include "core/text.hpp"
#include "study/model/combination.hpp"

namespace permsea::study {
namespace {

using Names = std::vector<std::string>;

/// A covariate going from one level or number to another.
struct Change {
  std::size_t covariate = 0;
  double from = 0;
  double to = 1;
};

/// The effect of one change, or the difference that further changes make to that effect.
struct Comparison {
  std::vector<Change> changes;
  std::vector<double> at;  ///< The values of the other covariates: 0 is a factor's first level.
};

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

/// A hypothesis with no sides of its own, whose value is just higher or lower.
Hypothesis quantity(const std::string& name, std::string meaning, std::vector<double> weights) {
  return {name,
          name,
          "higher " + name,
          "lower " + name,
          false,
          std::move(meaning),
          {},
          std::move(weights)};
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

/// What `coefficient` stands for. One that is the mean of a level stands for that level against the
/// first. None for the intercept, a first level, or the mean of a combination of levels.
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

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '`'; });
  return text;
}

/// Whether `text` has the factors of the coefficient's term, in any order, by label or by column.
bool is_term_of(const ModelMatrix& design, const Coefficient& coefficient,
                const std::string& text) {
  const std::string wanted = ':' + without_spaces(text) + ':';
  std::size_t length = 1;
  for (const Part& part : coefficient.parts) {
    const Covariate& covariate = design.covariates()[part.covariate];
    std::string name = without_spaces(covariate.label);
    if (wanted.find(':' + name + ':') == wanted.npos) name = without_spaces(covariate.column);
    if (wanted.find(':' + name + ':') == wanted.npos) return false;
    length += name.size() + 1;
  }
  return length == wanted.size();
}

/// One test of whether any of `parts` is not 0.
Hypothesis any_of(const ModelMatrix& design, const std::vector<Hypothesis>& parts) {
  std::set<std::size_t> covariates;
  for (const Hypothesis& part : parts)
    covariates.insert(part.covariates.begin(), part.covariates.end());
  Names columns;
  for (const std::size_t covariate : covariates)
    columns.push_back(design.covariates()[covariate].column);
  const std::string name = fmt::format("any_{}", fmt::join(columns, "_by_"));
  Hypothesis all = {
      name,
      name,
      "more changed",
      "less changed",
      false,
      fmt::format("that the set's genes differ more than others by {}, in any direction",
                  fmt::join(columns, " and ")),
      {},
      parts[0].weights};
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

/// The single columns of a curve mean nothing, so it is tested as a whole, unless `in_parts`.
std::vector<Hypothesis> hypotheses_of_term(const ModelMatrix& design, const std::string& term,
                                           const std::vector<double>& at, bool in_parts = false) {
  std::vector<Hypothesis> hypotheses;
  for (const Coefficient& coefficient : design.coefficients()) {
    if (!is_term_of(design, coefficient, term)) continue;
    if (auto hypothesis = hypothesis_of(design, coefficient, at)) hypotheses.push_back(*hypothesis);
  }
  const auto is_curve = [&](std::size_t covariate) {
    return design.covariates()[covariate].curve.has_value();
  };
  if (in_parts || hypotheses.size() < 2 || std::ranges::none_of(hypotheses[0].covariates, is_curve))
    return hypotheses;
  return {any_of(design, hypotheses)};
}

/// `terms` are parted by +.
Hypothesis any_of_terms(const ModelMatrix& design, const std::string& terms,
                        const std::vector<double>& at) {
  std::vector<Hypothesis> parts;
  std::istringstream list(terms + ' ');
  for (std::string term; std::getline(list, term, '+');) {
    const std::vector<Hypothesis> own = hypotheses_of_term(design, term, at, true);
    parts.insert(parts.end(), own.begin(), own.end());
    if (!own.empty()) continue;
    NameIndex known;
    for (const Coefficient& coefficient : design.coefficients()) {
      if (!coefficient.parts.empty()) known.add(coefficient.term);
    }
    throw InputError(
        fmt::format(
            "`contrast`: any() names {}, which is no term of the design that compares samples",
            quote_notation(without_spaces(term))),
        fmt::format("Choose from: {}.", examples(known.names())));
  }
  return any_of(design, parts);
}

std::optional<double> value_named(const Covariate& covariate, const std::string& name) {
  if (covariate.is_factor()) {
    const auto level = std::ranges::find(covariate.levels, name);
    if (level == covariate.levels.end()) return std::nullopt;
    return double(level - covariate.levels.begin());
  }
  const double value = parse_number(name).value;
  const auto [lowest, highest] = std::ranges::minmax(covariate.values);
  if (!(value >= lowest && value <= highest)) return std::nullopt;
  return value;
}

/// `sides` is "A:B". Levels may hold colons, so every colon is tried.
Hypothesis two_levels(const ModelMatrix& design, std::size_t index, const std::string& sides,
                      const std::vector<double>& at) {
  const Covariate& covariate = design.covariates()[index];
  const std::set<double> distinct(covariate.values.begin(), covariate.values.end());
  if (!covariate.is_factor() && !covariate.curve && distinct.size() > 2) {
    throw InputError(
        fmt::format("{} is fitted as a number, so it has no levels {} to compare", covariate.column,
                    quote(sides)),
        fmt::format("Write factor({}) in the `design`, or test its slope with `contrast={}`.",
                    covariate.label, covariate.column));
  }
  for (std::size_t colon = sides.find(':'); colon != std::string::npos;
       colon = sides.find(':', colon + 1)) {
    const auto to = value_named(covariate, sides.substr(0, colon));
    const auto from = value_named(covariate, sides.substr(colon + 1));
    if (to && from && *to != *from) {
      return hypothesis_of(design, Comparison{{{index, *from, *to}}, at});
    }
  }
  Names levels;
  for (const double value : distinct) levels.push_back(value_text(covariate, value));
  throw InputError(fmt::format("{} does not name two levels of {} that have samples", quote(sides),
                               covariate.column),
                   fmt::format("Write `contrast={}:A:B` with two of: {}.", covariate.column,
                               fmt::join(levels, ", ")));
}

/// A coefficient is measured from the first levels of its factors, and of those that they interact
/// with. Without those levels its name would stand for something else.
void require_same_references(const Coefficient& coefficient, const ModelMatrix& design,
                             const ModelMatrix& whole) {
  std::vector<std::size_t> references;
  for (const Part& part : coefficient.parts) {
    if (part.against_first) references.push_back(part.covariate);
    for (const std::size_t other : design.interacting_with(part.covariate)) {
      if (std::ranges::count(coefficient.parts, other, &Part::covariate) == 0)
        references.push_back(other);
    }
  }
  for (const std::size_t index : references) {
    const Covariate& all = whole.covariates()[index];
    if (!all.is_factor() || all.levels[0] == design.covariates()[index].levels[0]) continue;
    throw InputError(fmt::format("{} is measured from {} {}, which no sample has", coefficient.name,
                                 all.column, all.levels[0]),
                     "Write the contrast as column:A:B.");
  }
}

Hypothesis combination(const std::string& text, const ModelMatrix& design,
                       const ModelMatrix& whole) {
  const std::vector<double> weights = parse_combination(text, design.names());
  std::string name = printable(text);
  std::erase(name, '`');
  std::vector<const Coefficient*> used;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] != 0) used.push_back(&design.coefficients()[i]);
  }
  for (const Coefficient* coefficient : used) require_same_references(*coefficient, design, whole);
  if (used.size() == 1) {
    std::optional<Hypothesis> plain = hypothesis_of(design, *used[0], design.origin());
    if (plain && plain->weights == weights) {
      plain->name = plain->long_name = name;
      return *plain;
    }
  }
  return quantity(name, fmt::format("that {} is above 0", name), weights);
}

/// Empty if `text` is none of the forms that name columns.
std::vector<Hypothesis> by_columns(const std::string& text, const ModelMatrix& design,
                                   const std::vector<double>& at) {
  const std::vector<Covariate>& covariates = design.covariates();
  if (auto all = hypotheses_of_term(design, text, at); !all.empty()) return all;
  if (text.starts_with("any(") && text.ends_with(')'))
    return {any_of_terms(design, text.substr(4, text.size() - 5), at)};
  for (std::size_t index = 0; index < covariates.size(); ++index) {
    for (const std::string& name : {covariates[index].column, covariates[index].label}) {
      if (!text.starts_with(name + ':')) continue;
      const std::string sides = text.substr(name.size() + 1);
      // The coefficients of a number's interactions begin in the same way.
      if (!covariates[index].is_factor() &&
          !is_number(parse_number(sides.substr(0, sides.find(':'))).kind))
        continue;
      return {two_levels(design, index, sides, at)};
    }
  }
  return {};
}

/// Takes each "@column=level" off the end of `text`.
std::map<std::size_t, double> take_places(std::string& text, const ModelMatrix& design) {
  std::map<std::size_t, double> places;
  for (std::size_t mark = 0; (mark = text.rfind('@')) != text.npos;) {
    const std::string place = text.substr(mark + 1);
    const auto& all = design.covariates();
    const auto covariate = std::ranges::find_if(
        all, [&](const Covariate& one) { return place.starts_with(one.column + '='); });
    if (covariate == all.end()) break;
    const auto value = value_named(*covariate, place.substr(covariate->column.size() + 1));
    if (!value) {
      throw InputError(fmt::format("`contrast`: no sample has {}", quote(place)),
                       covariate->is_factor()
                           ? fmt::format("Choose from: {}.", examples(covariate->levels))
                           : "Give a number within its range.");
    }
    places[covariate - all.begin()] = *value;
    text.erase(text.find_last_not_of(' ', mark - 1) + 1);
  }
  return places;
}

std::vector<Hypothesis> unnamed(std::string text, const ModelMatrix& design,
                                const ModelMatrix& whole) {
  const auto places =
      text.starts_with('@') ? std::map<std::size_t, double>() : take_places(text, design);
  std::vector<double> at = design.origin();
  for (const auto& [covariate, value] : places) at[covariate] = value;
  std::vector<Hypothesis> hypotheses = by_columns(text, design, at);
  if (hypotheses.empty()) hypotheses = {combination(text, design, whole)};
  for (Hypothesis& hypothesis : hypotheses) {
    for (const auto& [index, value] : places) {
      const Covariate& covariate = design.covariates()[index];
      if (std::ranges::count(hypothesis.at, std::pair(index, value)) == 0) {
        throw InputError(fmt::format("`contrast` {} is the same at every {} in this design",
                                     quote_notation(text), covariate.column),
                         fmt::format("Write it as column:A:B, and let that column interact with "
                                     "{0}. Or fit each part alone, with `split={0}`.",
                                     covariate.column));
      }
      for (std::string* name : {&hypothesis.name, &hypothesis.long_name})
        *name += "_in_" + value_text(covariate, value);
    }
    hypothesis.is_asked_within |= places.size() == hypothesis.at.size();
  }
  return hypotheses;
}

}  // namespace

std::vector<Hypothesis> default_hypotheses(const ModelMatrix& design) {
  const std::string& term = design.coefficients().back().term;
  std::vector<Hypothesis> hypotheses = hypotheses_of_term(design, term, design.origin());
  if (hypotheses.empty()) {
    throw InputError(fmt::format("the last term of the design, {}, is no comparison", term),
                     fmt::format("Say what to test with `contrast`, in terms of: {}.",
                                 examples(design.names())));
  }
  return hypotheses;
}

std::vector<Hypothesis> parse_hypotheses(const std::string& text, const ModelMatrix& design,
                                         const ModelMatrix& whole) {
  const auto trimmed = [](const std::string& part) {
    const std::size_t first = std::min(part.find_first_not_of(' '), part.size());
    return part.substr(first, part.find_last_not_of(' ') + 1 - first);
  };
  // A level such as "age>=60" holds the sign too, but then no plain word stands before it.
  const std::size_t equals = text.find('=');
  const std::string name = trimmed(text.substr(0, equals));
  const bool named = equals != std::string::npos && !name.empty() &&
                     std::ranges::all_of(name, is_name_character) &&
                     std::ranges::none_of(whole.coefficients(), [&](const Coefficient& column) {
                       return column.name.starts_with(name + '=');
                     });
  std::vector<Hypothesis> hypotheses =
      unnamed(trimmed(named ? text.substr(equals + 1) : text), design, whole);
  if (!named) return hypotheses;
  for (Hypothesis& hypothesis : hypotheses) {
    hypothesis.long_name = hypothesis.name =
        hypotheses.size() == 1 ? name : name + "_" + hypothesis.name;
  }
  return hypotheses;
}

}  // namespace permsea::study
