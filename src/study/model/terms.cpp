#include "study/model/terms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/number.hpp"
#include "core/text.hpp"
#include "study/sheet_columns.hpp"

namespace permsea::study {
namespace {

using Names = std::vector<std::string>;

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
    check_covariate(terms.covariates.back(), sheet.origin, notices);
    if (std::ranges::count(terms.columns, column.name, &SheetColumn::name) == 0)
      terms.columns.push_back(column);
  }
  return terms;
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
  return terms;
}

}  // namespace permsea::study
