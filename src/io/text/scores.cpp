#include "io/text/scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/gene_scores.hpp"
#include "core/names.hpp"
#include "core/portable_math.hpp"
#include "io/text/column_choice.hpp"

namespace permsea::io {
namespace {

bool is_fold_change(const std::string& heading) {
  return heading_is(heading, {"log2foldchange", "logfc", "log2fc", "avglog2fc", "avglogfc",
                              "logfoldchange", "logfoldchanges", "lfc", "avgdiff"});
}

/// "log2FoldChange_shrunk", or edgeR's "logFC.day3" among others.
bool is_qualified_fold_change(const std::string& heading) {
  return says_any(heading,
                  {"logfc", "log2fc", "log2foldchange", "log2 fold change", "log2_fold_change"}) &&
         !is_fold_change(heading);
}

/// "FoldChange", with no word of a logarithm.
bool is_ratio(const std::string& heading) {
  return heading_is(heading, {"foldchange", "foldchanges", "fc", "ratio"});
}

bool is_p_value(const std::string& heading) {
  return heading_is(heading, {"pvalue", "pval", "pvals", "p"});
}

bool is_adjusted_p(const std::string& heading) {
  return heading_is(heading, {"padj", "adjpval", "fdr", "pvaladj", "pvalsadj", "padjust", "adjp",
                              "adjpvalue", "pvalueadj", "padjusted", "adjustedpvalue", "adjustedp",
                              "fdrpvalue", "qvalue", "qval"});
}

/// The statistics that are the square of a signed one.
bool is_squared(const std::string& heading) {
  return heading_is(heading, {"f", "lr", "lrt", "fstatistic", "fvalue", "chisq"});
}

/// How strongly a heading says that its column is the one to rank by; 0 if not at all.
int standing_of(const std::string& heading) {
  if (heading_is(heading, {"stat"})) return 7;
  if (heading_is(heading, {"t"})) return 6;
  if (heading_is(heading, {"scores"})) return 5;
  if (is_fold_change(heading)) return 4;
  if (heading_is(heading, {"score", "statistic", "metric"})) return 3;
  if (heading_is(heading, {"z", "zscore", "tvalue", "tstat", "tstatistic", "teststat"})) return 2;
  return is_qualified_fold_change(heading) || is_ratio(heading) ? 1 : 0;
}

bool is_any_fold_change(const std::string& heading) {
  return is_fold_change(heading) || is_qualified_fold_change(heading) || is_ratio(heading);
}

Indices headed_as(const Layout& layout, Indices columns, auto fits) {
  std::erase_if(columns, [&](std::size_t column) { return !fits(layout.columns[column].heading); });
  return columns;
}

const Question which_score = {
    "which column is the score",
    "Name one with `score_column`, or test each of them with `all_columns`."};

}  // namespace

ResultColumns::ResultColumns(const Origin& file, const Layout& layout, const Indices& numeric,
                             const std::string& padj_name, bool must_have_it) {
  const auto only = [&](auto fits) -> std::optional<std::size_t> {
    const Indices found = headed_as(layout, numeric, fits);
    return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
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

bool take_logs_of_ratios(const Origin& file, const Layout& layout, std::size_t column,
                         Table& table) {
  if (!is_ratio(layout.columns[column].heading)) return false;
  const std::size_t first = table.index_of(column);
  for (std::size_t i = first; i < table.values.size(); i += table.numbers.size()) {
    if (table.values[i] < 0) return false;
  }
  for (std::size_t i = first; i < table.values.size(); i += table.numbers.size()) {
    double& ratio = table.values[i];
    ratio = ratio == 0             ? -HUGE_VAL
            : std::isfinite(ratio) ? portable_log(ratio) / std::numbers::ln2
                                   : ratio;
  }
  file.note("ratios",
            fmt::format("{} is never negative, so it holds ratios, and their log2 is used",
                        layout.name_of(column)));
  return true;
}

double with_infinity(double score) {
  constexpr double largest_written = 1.79769e308;
  return std::abs(score) >= largest_written ? score * std::numeric_limits<double>::infinity()
                                            : score;
}

Scores::Scores(const Origin& file, const Layout& layout, const Indices& numeric)
    : file_(file), layout_(layout), kind_(file.options().score) {
  const auto headed = [&](auto fits) { return headed_as(layout, numeric, fits); };
  Indices fold_changes = headed(is_fold_change);
  if (const Indices qualified = headed(is_qualified_fold_change);
      fold_changes.empty() && qualified.size() == 1)
    fold_changes = qualified;
  if (fold_changes.empty()) fold_changes = headed(is_ratio);
  if (const std::string& name = file.options().score_column; !name.empty()) {
    columns_ = {named_column(file, layout, name, "`score_column`")};
  } else if (is_of_p()) {
    columns_ = headed(is_p_value);
  } else if (kind_ == "signed-root") {
    columns_ = headed([](const std::string& heading) {
      return is_squared(heading) || heading_is(heading, {"stat"});
    });
  } else if (numeric.empty()) {
    throw file.error("no column holds scores",
                     "Give a gene and a number on each line, or only genes, the best first. For "
                     "chosen genes in no order, use permsea overlap.");
  } else {
    columns_ = headed(standing_of);
    if (columns_.empty()) columns_ = {Choice(numeric).decide(file, which_score, layout.namer())};
  }
  if (kind_ != "column" && (columns_.empty() || fold_changes.empty())) {
    const bool of_p = is_of_p();
    throw file.error(
        fmt::format("`score={}` finds no column of {}", kind_,
                    fold_changes.empty() ? "log fold changes"
                    : of_p               ? "p-values"
                                         : "F or LR"),
        fmt::format("Head the columns logFC and {}, or name the second with `score_column`.",
                    of_p ? "pvalue" : "F"));
  }
  candidates_ = columns_.size();
  if (fold_changes.empty()) {
    // Any other measurement may be the signed one.
    constexpr std::size_t widest_results = 64;
    if (!file.options().score_column.empty() || numeric.size() > widest_results) return;
    for (const std::size_t column : numeric) {
      if (std::ranges::count(columns_, column) == 0 && !could_be_levels(layout.columns[column]))
        columns_.push_back(column);
    }
    return;
  }
  fold_change_ = std::ranges::find(columns_, fold_changes[0]) - columns_.begin();
  if (fold_change_ == columns_.size()) columns_.push_back(fold_changes[0]);
  // Of several p-values, the one that belongs to the fold change is not known.
  const Indices pvals = headed(is_p_value);
  if (kind_ != "column" || !file.options().score_column.empty() || pvals.size() != 1) return;
  p_value_ = columns_.size();
  columns_.push_back(pvals[0]);
}

std::vector<double> Scores::values_of(const Table& table, std::size_t index,
                                      const Indices& rows) const {
  std::vector<double> values;
  values.reserve(rows.size());
  for (const std::size_t row : rows) values.push_back(with_infinity(at(table, row, index)));
  return values;
}

/// A fold change says nothing of a gene's noise, and a shrunken one of a weak gene is next to 0.
void Scores::prefer_p_values(const Table& table) {
  if (!p_value_ || !is_any_fold_change(layout_.columns[column()].heading)) return;
  const std::string_view flaw =
      table.flaws[*p_value_]
          ? "some p-values are not numbers"
          : flaw_of_p_values(values_of(table, *p_value_, first_indices(table.rows)));
  if (!flaw.empty()) {
    return file_.note("unusable-p-values",
                      fmt::format("{}, so the genes are ranked by {}, which ignores their noise",
                                  flaw, layout_.name_of(column())));
  }
  fold_change_ = std::exchange(chosen_, *p_value_);
  kind_ = "signed-z";
}

/// Raised and lowered genes are judged apart, as a score with no sign agrees with all of the first.
/// Rows count by the size of their score, since the signs of two small effects often differ.
Scores::Sign Scores::sign_of(const Table& table, std::size_t index) const {
  if (!fold_change_) return Sign::agrees;
  std::array<double, 2> sums = {};
  std::array<std::size_t, 2> counts = {};
  for (std::size_t row = 0; row < table.rows; ++row) {
    const double change = at(table, row, *fold_change_);
    const double score = with_infinity(at(table, row, index));
    if (!std::isfinite(score) || std::isnan(change) || change == 0) continue;
    sums[change > 0 ? 1 : 0] += score;
    ++counts[change > 0 ? 1 : 0];
  }
  const std::size_t few = (counts[0] + counts[1]) / 100;
  if (counts[1] > few && sums[1] < 0) return Sign::opposite;
  return counts[0] > few && sums[0] > 0 ? Sign::absent : Sign::agrees;
}

void Scores::refuse_if_sign_is_elsewhere(const Table& table) const {
  const auto share = [&](std::size_t index, double sign) {
    const std::vector<double> values = values_of(table, index, first_indices(table.rows));
    return double(std::ranges::count_if(values, [&](double x) { return sign * x > 0; })) /
           double(table.rows);
  };
  if (fold_change_ || columns_.size() == 1 || share(chosen_, -1) > 0) return;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    if (std::min(share(index, 1), share(index, -1)) < 0.05) continue;
    throw file_.error(
        fmt::format(
            "cannot tell which column is the score: {} is never negative, and {} has both signs",
            name_of(chosen_), name_of(index)),
        "Name one with `score_column`.");
  }
}

std::string Scores::name_of(std::size_t index) const {
  const std::string name = layout_.name_of(columns_[index]);
  return were_ratios_ && index == fold_change_ ? "log2 " + name : name;
}

void Scores::choose(Table& table) {
  were_ratios_ =
      fold_change_ && take_logs_of_ratios(file_, layout_, columns_[*fold_change_], table);
  const auto heading = [&](std::size_t index) { return layout_.columns[columns_[index]].heading; };
  const auto has_values = [&](std::size_t index) {
    for (std::size_t row = 0; row < table.rows; ++row) {
      if (!std::isnan(at(table, row, index))) return true;
    }
    return table.flaws[index].has_value();
  };
  const auto are_alike = [&](std::size_t one, std::size_t other) {
    const bool are_synonyms =
        heading(one) != heading(other) && !is_qualified_fold_change(heading(one));
    if (are_synonyms) return true;
    for (std::size_t row = 0; row < table.rows; ++row) {
      if (std::islessgreater(at(table, row, one), at(table, row, other))) return false;
    }
    return true;
  };
  chosen_ = Choice(first_indices(candidates_))
                .prefer(has_values)
                .prefer([&](std::size_t i) {
                  return kind_ != "column" || sign_of(table, i) == Sign::agrees;
                })
                .prefer([&](std::size_t i) { return standing_of(heading(i)); })
                .prefer([&](std::size_t i) { return !is_ratio(heading(i)); })
                .decide(
                    file_, which_score,
                    [&](std::size_t i) {
                      return fmt::format("{} (column {})", heading(i), columns_[i] + 1);
                    },
                    are_alike);
  refuse_if_sign_is_elsewhere(table);
  prefer_p_values(table);
  if (kind_ == "column") mention_unsigned(table);
}

void Scores::mention_unsigned(const Table& table) const {
  if (!fold_change_) return;
  const std::string change = layout_.name_of(columns_[*fold_change_]);
  const std::string chosen = layout_.name_of(column());
  const auto offer_root = [&](const std::string& name) {
    file_.note(
        "unsigned-statistic",
        fmt::format(
            "{0} has no sign, so {1} is used; `score=signed-root` ranks by sign({2}) x sqrt({0})",
            name, chosen, change));
  };
  for (std::size_t index = 0; index < candidates_; ++index) {
    const std::string name = layout_.name_of(columns_[index]);
    const Sign sign = sign_of(table, index);
    if (sign == Sign::agrees || standing_of(name) < standing_of(chosen)) continue;
    if (sign == Sign::absent && index != chosen_) return offer_root(name);
    file_.warn(
        "score-sign",
        fmt::format(
            "{} does not agree in sign with {}, so {}; `score_column` names the score", name,
            change,
            index == chosen_ ? "a positive result need not mean raised" : chosen + " is used"));
  }
  if (chosen_ != fold_change_ || !file_.options().score_column.empty()) return;
  const auto squared = std::ranges::find_if(layout_.columns, is_squared, &Column::heading);
  if (squared != layout_.columns.end()) offer_root(squared->heading);
}

std::string Scores::description() const {
  if (kind_ == "column" || !fold_change_) return name_of(chosen_);
  return fmt::format("sign({}) x {}({})", name_of(*fold_change_),
                     kind_ == "signed-p"   ? "-log10"
                     : kind_ == "signed-z" ? "z"
                                           : "sqrt",
                     layout_.name_of(column()));
}

std::optional<InputError> Scores::flaw(const Table& table) const {
  const bool uses_change = kind_ != "column" && !table.flaws[chosen_];
  return table.flaws[uses_change ? fold_change_.value_or(chosen_) : chosen_];
}

std::vector<double> Scores::of(const Table& table, const Names& ids, const Indices& rows) const {
  std::vector<double> scores = values_of(table, chosen_, rows);
  if (kind_ == "column" || !fold_change_) return scores;

  const bool of_p = is_of_p();
  // A fit that did not converge leaves the odd statistic just below 0.
  const std::size_t negatives = std::ranges::count_if(scores, [](double x) { return x < 0; });
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (of_p ? scores[i] < 0 || scores[i] > 1 : scores[i] < -0.01 && 10 * negatives > rows.size()) {
      throw file_.error(
          fmt::format("the {} of {} is {}", of_p ? "p-value" : layout_.name_of(column()),
                      ids[rows[i]], scores[i]),
          of_p ? "Name a column of values from 0 to 1 with `score_column`."
               : "A statistic that has a sign needs no `score=signed-root`.");
    }
  }
  const std::vector<double> changes = values_of(table, *fold_change_, rows);
  if (kind_ == "signed-z") return signed_z(scores, changes);
  if (of_p) return signed_sizes(scores, changes, [](double p) { return -portable_log10(p); });
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double size = std::sqrt(std::max(scores[i], 0.0));
    scores[i] = changes[i] > 0 ? size : changes[i] < 0 ? -size : changes[i] * size;
  }
  return scores;
}

void Scores::note_zero_p(const Table& table, const Names& ids) const {
  if (!is_of_p()) return;
  Names genes;
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (at(table, row, chosen_) == 0) genes.push_back(ids[row]);
  }
  if (genes.empty()) return;
  file_.note(
      "zero-p-values",
      fmt::format("{} with p = 0 placed just beyond the smallest other p, by fold change: {}",
                  counted(genes.size(), "gene"), examples(genes)));
}

}  // namespace permsea::io
