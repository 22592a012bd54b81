#include "study/model/terms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/number.hpp"
#include "core/text.hpp"
#include "study/sheet_columns.hpp"

namespace permsea::study {
namespace {

bool is_control_level(const std::string& level) {
  return heading_is(level, {"control",  "controls",     "ctrl",     "ctl",          "untreated",
                            "untrt",    "unstimulated", "unstim",   "uninfected",   "noninfected",
                            "wt",       "wildtype",     "vehicle",  "veh",          "dmso",
                            "mock",     "placebo",      "sham",     "nontargeting", "ntc",
                            "scramble", "scrambled",    "baseline", "healthy",      "normal"});
}

/// Returns whether Options::references names the factor.
bool follow_reference(Covariate& factor, const Options& options) {
  for (const std::string& given : options.references) {
    if (!given.starts_with(factor.column + '=')) continue;
    const std::string level = composed(given.substr(factor.column.size() + 1));
    const std::size_t place = std::ranges::find(factor.levels, level) - factor.levels.begin();
    if (place == factor.levels.size()) {
      throw InputError(
          fmt::format("`reference`: {} is not a level of {}", quote(level), factor.column),
          fmt::format("Choose from: {}.", examples(factor.levels)));
    }
    factor.refer_to(place);
    return true;
  }
  return false;
}

/// An order that is only the alphabet's says nothing of which level is the reference. A contrast
/// that names a coefficient was written for that order, and says what it compares.
void prefer_control(Covariate& factor, const SheetColumn& column, const ModelTerms& terms,
                    const Options& options, Notices& notices) {
  const auto control = std::ranges::find_if(factor.levels, is_control_level);
  const auto names_coefficient = [&](const std::string& contrast) {
    return std::ranges::any_of(factor.levels, [&](const std::string& level) {
      return contrast.find(factor.label + level) != contrast.npos;
    });
  };
  if (control == factor.levels.end() || control == factor.levels.begin()) return;
  const Names& stated = column.classes.empty() ? column.categories : column.classes;
  const bool is_deliberate =
      !std::ranges::is_sorted(stated) && !std::ranges::is_sorted(stated, {}, lower_case);
  const std::string remedy = fmt::format("`reference={}={}`", factor.column, *control);
  if (is_deliberate || std::ranges::count_if(factor.levels, is_control_level) > 1 ||
      std::ranges::any_of(options.contrasts, names_coefficient)) {
    if (!terms.formula.intercept && !options.contrasts.empty()) return;
    return notices.warn(
        "reference", terms.origin,
        fmt::format("the reference of {} is {}, though {} looks like the control; {} makes it so",
                    factor.column, factor.levels[0], *control, remedy));
  }
  factor.refer_to(control - factor.levels.begin());
  notices.note(
      "reference", terms.origin,
      fmt::format("{} is the reference of {}, being its control; `reference` names another",
                  factor.levels[0], factor.column));
}

ModelTerms from_formula(const Sheet& sheet, const Names& samples, const Options& options,
                        Notices& notices) {
  ModelTerms terms = {parse_formula(options.design), {}, {}, {}, sheet.origin};
  for (const Variable& variable : terms.formula.variables) {
    const SheetColumn& column = find_column(sheet, variable.column, "`design`");
    if (column.name == options.split) {
      throw InputError(fmt::format("{} is both in the `design` and the `split`", column.name),
                       "Each of its values gets a model of its own, so take it out of the design.");
    }
    terms.covariates.push_back(read_covariate(variable, column, samples, sheet.origin));
    Covariate& covariate = terms.covariates.back();
    check_covariate(covariate, sheet.origin, notices);
    if (covariate.is_factor() && !follow_reference(covariate, options))
      prefer_control(covariate, column, terms, options, notices);
    if (std::ranges::count(terms.columns, column.name, &SheetColumn::name) == 0)
      terms.columns.push_back(column);
  }
  if (const std::string& name = terms.formula.subject; !name.empty()) {
    const SheetColumn& column = find_column(sheet, name, "`design`");
    if (std::ranges::count(terms.columns, column.name, &SheetColumn::name) > 0) {
      throw InputError(fmt::format("{0} is in the `design` both as a term and as (1 | {0})", name),
                       "Keep one of the two.");
    }
    terms.subject = read_covariate({name, true, name}, column, samples, sheet.origin);
    check_covariate(*terms.subject, sheet.origin, notices);
    terms.columns.push_back(column);
  }
  return terms;
}

void require_referred_factors(const ModelTerms& terms, const Options& options) {
  for (const std::string& given : options.references) {
    const auto is_named = [&](const Covariate& one) {
      return one.is_factor() && given.starts_with(one.column + '=');
    };
    if (std::ranges::none_of(terms.covariates, is_named))
      throw InputError(fmt::format("`reference` {} names no factor of the design", quote(given)),
                       "Write it as column=level.");
  }
}

std::vector<Covariate> unused_factors(const Sheet& sheet, const Names& samples,
                                      const ModelTerms& terms) {
  std::vector<Covariate> factors;
  for (const SheetColumn& column : sheet.columns) {
    if (column.flaw || std::ranges::count(terms.columns, column.name, &SheetColumn::name) > 0 ||
        std::ranges::any_of(column.cells, is_unlabelled))
      continue;
    factors.push_back(
        read_covariate({column.name, true, column.name}, column, samples, sheet.origin));
  }
  return factors;
}

ModelTerms from_matrix(const Sheet& matrix, const Names& samples) {
  ModelTerms terms = {{false, {}, {}}, {}, {}, matrix.columns, matrix.origin};
  for (SheetColumn& column : terms.columns) {
    for (std::size_t sample = 0; sample < samples.size(); ++sample) {
      if (parse_number(column.cells[sample]).kind != Number::Kind::text) continue;
      throw InputError(fmt::format("{}: {} {} of sample {} is not a number", matrix.origin,
                                   column.name, quote(column.cells[sample]), samples[sample]),
                       "A design matrix holds only numbers. Give a sheet of labels as `samples`, "
                       "with a `design`.");
    }
    column.holds = SheetColumn::Holds::numbers;
    const Variable variable = {column.name, false, column.name};
    terms.formula.terms.push_back(Term{terms.covariates.size()});
    terms.formula.variables.push_back(variable);
    terms.covariates.push_back(read_covariate(variable, column, samples, matrix.origin));
  }
  return terms;
}

}  // namespace

ModelTerms read_terms(const Sheet& sheet, const Sheet& design_matrix, const Names& samples,
                      const Options& options, Notices& notices) {
  const bool has_matrix = !design_matrix.columns.empty();
  if (has_matrix && !options.design.empty())
    throw InputError("`design` and `design_matrix` both give the design", "Give only one of them.");
  if (!has_matrix && options.design.empty()) {
    throw InputError("there is no design",
                     sheet.columns.empty()
                         ? "Give `samples` and a `design`, or a `design_matrix`."
                         : fmt::format("Give a `design` such as '~ batch + condition', with what "
                                       "is tested last. The columns are: {}.",
                                       list_columns(sheet)));
  }
  ModelTerms terms = has_matrix ? from_matrix(design_matrix, samples)
                                : from_formula(sheet, samples, options, notices);
  if (!options.split.empty()) {
    const SheetColumn& column = find_column(sheet, options.split, "`split`");
    terms.split = read_covariate({column.name, true, column.name}, column, samples, sheet.origin);
    check_covariate(*terms.split, sheet.origin, notices);
    terms.columns.push_back(column);
  }
  require_referred_factors(terms, options);
  if (!has_matrix) terms.unused = unused_factors(sheet, samples, terms);
  return terms;
}

}  // namespace permsea::study
