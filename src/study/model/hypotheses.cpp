#include "study/model/hypotheses.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "core/number.hpp"
#include "core/text.hpp"
#include "study/model/combination.hpp"
#include "study/model/comparison.hpp"

namespace permsea::study {
namespace {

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
  const Vector distinct = covariate.distinct_values();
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
