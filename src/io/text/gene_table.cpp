#include "io/text/gene_table.hpp"

#include <algorithm>

#include "io/text/column_choice.hpp"
#include "io/text/scores.hpp"

namespace permsea::io {
namespace {

bool is_adjusted_p(const std::string& heading) {
  return heading_is(heading, {"padj", "adjpval", "fdr", "pvaladj", "pvalsadj", "padjust", "adjp",
                              "adjpvalue", "pvalueadj", "padjusted", "adjustedpvalue", "adjustedp",
                              "fdrpvalue", "qvalue", "qval"});
}

}  // namespace

ResultColumns::ResultColumns(const Origin& file, const Layout& layout, const Indices& numeric,
                             const std::string& padj_name, bool must_have_it) {
  const auto only = [&](auto fits) -> std::optional<std::size_t> {
    const auto is_it = [&](std::size_t column) { return fits(layout.columns[column].heading); };
    if (std::ranges::count_if(numeric, is_it) != 1) return std::nullopt;
    return *std::ranges::find_if(numeric, is_it);
  };
  padj = only(is_adjusted_p);
  if (!padj)
    padj = only([](const std::string& heading) { return heading_is(heading, {"padj", "fdr"}); });
  if (!padj_name.empty() &&
      (must_have_it || only([&](const std::string& heading) { return heading == padj_name; })))
    padj = named_column(file, layout, padj_name, "`padj_column`");
  pval = only(is_p_value);
  if (pval == padj) pval.reset();
  change = only(is_fold_change);
  if (!change) change = only(is_qualified_fold_change);
  if (!change) change = only(is_ratio);
}

Indices ResultColumns::all() const {
  Indices columns;
  for (const auto& column : {padj, pval, change}) {
    if (column) columns.push_back(*column);
  }
  std::ranges::sort(columns);
  return columns;
}

std::vector<double> values_of(const Table& table, const Indices& numbers, std::size_t column) {
  const std::size_t index = std::ranges::find(numbers, column) - numbers.begin();
  if (const auto& flaw = table.flaws.at(index)) throw InputError(*flaw);
  std::vector<double> values(table.rows);
  for (std::size_t row = 0; row < table.rows; ++row)
    values[row] = table.values[row * numbers.size() + index];
  return values;
}

}  // namespace permsea::io
